-- The texts that a search looks at, as they were logged. `kinds` takes `title` and any block kind.
-- A tool call's `text` is its result. Whatever a person typed counts as `user`, as a message through a chat app does.
create macro _logged_texts(kinds, trashed, inherited) as table
with texts as (
    select
        session_key, position, seq, turn, case when is_human then 'user' else kind end as kind, time, is_human,
        null::varchar as name, null::varchar as arguments, text, is_inherited
    from blocks
    where kind <> 'tool' and (list_contains(kinds, kind) or is_human and list_contains(kinds, 'user'))
    union all
    select session_key, null, null, null, 'title', created_at, false, null, null, title, false from sessions
    where list_contains(kinds, 'title') and not is_incomplete
    union all
    select session_key, block_position, seq, turn, 'tool', started_at, false, name, arguments, result, is_inherited
    from tool_calls
    where list_contains(kinds, 'tool')
)
select * exclude (is_inherited), coalesce(strlen(text), 0) + coalesce(strlen(arguments), 0) as size
from texts
where inherited or not is_inherited
    or (session_key, position) in (select (session_key, position) from _adopted_blocks(trashed));
