-- The texts that a search looks at. `kinds` takes `title` and any block kind; `tool` covers arguments and results.
create macro _searched_texts(kinds, trashed, inherited) as table
with texts as (
    select session_key, position, kind, time, text, is_inherited from blocks where list_contains(kinds, kind)
    union all
    select session_key, null, 'title', created_at, title, false from sessions
    where list_contains(kinds, 'title') and not is_incomplete
    union all
    select session_key, block_position, 'tool', started_at, concat_ws(chr(10), name, arguments, result), is_inherited
    from tool_calls
    where list_contains(kinds, 'tool')
)
select session_key, position, kind, time, text
from texts
where inherited or not is_inherited
    or (session_key, position) in (select (session_key, position) from _adopted_blocks(trashed));
