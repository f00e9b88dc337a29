-- The conversations that hold every one of `words`, in any order, ranked as by `search_ranked`. Titles and subagents count.
-- `words` is a list. Each is found inside longer words too, as Chinese needs. The other parameters are those of `search`.
create macro search_words(
    words, kinds := ['title', 'user', 'assistant'], trashed := false, inherited := false,
    said_since := null, said_until := null
) as table
select
    session_key, title, workspace, last_active_at, row_number() over (order by ranked.rank) as rank, words_in_title,
    greatest(words_in_title, list_max([
        len([word for word in list_distinct(_as_list(words)) if contains(_folded(hit.snippet), _folded(word))]) for hit in hits
    ])) as words_close_together,
    words_in_one_message, matches, hits
from _ranking_with_hits(
    [_folded(typed) for typed in _as_list(words)], kinds, trashed, inherited, said_since, said_until
) as ranked
where has_all_words
order by ranked.rank;
