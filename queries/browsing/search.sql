-- Case-insensitive matches with a snippet, newest conversation first. `found_in` is the session or subagent that matched.
-- `kinds` takes `title` and any block kind; `tool` covers arguments and results.
create macro search(
    needle, regex := false, kinds := ['title', 'user', 'assistant'], trashed := false, inherited := false
) as table
with hits as (
    select
        *,
        case when regex then regexp_extract(text, needle, 0, 'i') else needle end as found,
        case when regex then instr(text, found) else instr(lower(text), lower(needle)) end as found_at
    from _searched_texts(kinds, trashed, inherited)
    where regexp_matches(text, case when regex then needle else regexp_escape(needle) end, 'i')
)
select
    grp.session_key, grp.title, hits.session_key as found_in, hits.position, hits.kind, hits.time,
    concat(
        case when found_at > 41 then '…' end,
        trim(regexp_replace(text[greatest(1, found_at - 40):found_at + least(length(found), 200) + 79], '\s+', ' ', 'g')),
        case when found_at + least(length(found), 200) + 79 < length(text) then '…' end
    ) as snippet
from hits
join sessions as member using (session_key)
join session_groups as grp on grp.session_key = member.root_key
where trashed or member.state = 'present'
order by grp.modified_at desc, grp.session_key, found_in <> grp.session_key, found_in, hits.position nulls first;
