-- The conversations that hold every one of `words`, in any order and letter case, best first. Titles and subagents count.
-- `words` is a list. Each is found inside longer words too, as Chinese needs. The other parameters are those of `search`.
-- The best have the most words in their title, then close together, then in one message, then often, then lately.
-- `hits` shows each word at its best place. `found_in` is the session or subagent, and `position` the block.
create macro search_words(words, kinds := ['title', 'user', 'assistant'], trashed := false, inherited := false) as table
with asked as (select list_distinct([lower(word) for word in _as_list(words) if word <> '']) as wanted),
lowered as (select *, lower(text) as lower_text from _searched_texts(kinds, trashed, inherited)),
held as (select *, [word for word in wanted if contains(lower_text, word)] as found from lowered, asked),
-- One row for each word in each text, at the first place where it stands.
places as (select *, unnest(found) as word from held),
spans as (
    select *, greatest(1, instr(lower_text, word) - 40) as span_start, length(word) + 120 as span_length from places
),
excerpts as (select *, substr(text, span_start, span_length) as excerpt from spans),
hits as (
    select
        session_key, position, kind, time, word, excerpt, span_start > 1 as has_before,
        span_start + span_length <= length(text) as has_after, len(found) as together,
        [other for other in found if contains(lower(excerpt), other)] as near
    from excerpts
),
by_word as (
    select
        root_key, word, count(*) as texts,
        bool_or(kind = 'title' and session_key = root_key) as is_in_title,
        max(len(near)) as closest, max(together) as together,
        -- Structs compare field by field, so this is the best place. The conversation's own title is shown anyway.
        min(struct_pack(
            apart := -len(near), elsewhere := -together, is_subagent := session_key <> root_key,
            is_aside := kind not in ('user', 'assistant'), found_in := session_key, "position" := position, kind := kind,
            "time" := time, excerpt := excerpt, has_before := has_before, has_after := has_after, near := near
        )) filter (kind <> 'title' or session_key <> root_key) as best
    from hits
    join (select session_key, root_key from sessions where trashed or state = 'present') using (session_key)
    group by root_key, word
),
numbered as (
    select *, row_number() over (partition by root_key order by best nulls last, word) as place from by_word
),
-- A place is not shown if a better one shows all its words.
marked as (
    select *, list(best.near) over (
        partition by root_key order by place rows between unbounded preceding and 1 preceding
    ) as better
    from numbered
),
scored as (
    select
        root_key as session_key,
        count(*) filter (is_in_title) as words_in_title,
        max(closest) as words_close_together,
        max(together) as words_in_one_message,
        -- Counted in doublings, so that a common word does not drown a rare one, and recency has a say.
        sum(floor(log2(texts))) as frequency,
        sum(texts)::bigint as matches,
        list(struct_pack(
            found_in := best.found_in, "position" := best.position, kind := best.kind, "time" := best.time,
            snippet := concat(
                case when best.has_before then '…' end,
                trim(regexp_replace(best.excerpt, '\s+', ' ', 'g')),
                case when best.has_after then '…' end
            )
        ) order by place) filter (
            best is not null and coalesce(len([seen for seen in better if list_has_all(seen, best.near)]), 0) = 0
        ) as hits
    from marked
    group by root_key
    having count(*) = (select len(wanted) from asked)
)
select
    session_key, title, workspace, last_active_at,
    row_number() over (
        order by words_in_title desc, words_close_together desc, words_in_one_message desc, frequency desc,
            last_active_at desc nulls last, session_key
    ) as rank,
    words_in_title, words_close_together, words_in_one_message, matches, coalesce(hits, []) as hits
from scored
join session_groups using (session_key)
order by rank;
