-- The conversations that best answer a question, by BM25 over turns. Any word may match, and Chinese needs no spaces.
-- `has_all_words` marks those that hold every word. Titles and subagents count. The other parameters are those of `search`.
-- `hits` has the best three places, the latest good one among them. `found_in` is the session or subagent, and `position` the block.
create macro search_ranked(
    question, kinds := ['title', 'user', 'assistant'], trashed := false, inherited := false,
    said_since := null, said_until := null
) as table
from _ranking_with_hits(_words_of(question), kinds, trashed, inherited, said_since, said_until) order by rank;
