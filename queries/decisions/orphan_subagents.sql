-- Groups headed by a subagent whose parent exists nowhere: no file in the home holds its header.
-- One that holds the only copy of a person's prompts is a conversation, and is left out.
-- Raises if part of the home that could hold a session was not searched, and is not `vouched` for.
create macro orphan_subagents(in_source := null, vouched := []) as table
with blind_spots as (
    select source, 'cannot tell which sessions exist: ' || min(path || ': ' || why) || ' [catalog.sql_orphans]' as message
    from _open_gaps(vouched := vouched)
    where hides_sessions and (in_source is null or source = in_source::varchar)
    group by source
)
select head.session_key, head.project_dir, grp.bytes, grp.subagents + 1 as sessions, head.parent_id, grp.title, head.source
from sessions as head
join session_groups as grp using (session_key)
join _parentless_subagents using (session_key)
where not is_conversation
    and (in_source is null or head.source = in_source::varchar)
    and head.source not in (select source from blind_spots)
union all
select error(message), error(message), error(message), error(message), error(message), error(message), error(message)
from blind_spots
where error(message)
order by bytes desc, session_key;
