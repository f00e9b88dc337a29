-- One row per group: a session with its subagents. Size, age and pins cover every member.
-- subagents: Number of subagents at any depth.
-- bytes: Size of the whole group.
-- modified_at: The newest member's file time. NULL if any member's is unknown.
-- is_pinned: Some member is pinned. NULL if pins cannot be read.
-- incomplete_sessions: Members whose log is incomplete.
-- is_understood: Every member has a header that this dshdb can read.
create view session_groups as
with totals as (
    select
        root_key,
        count(*) - 1 as subagents,
        sum(bytes)::bigint as bytes,
        case when count(modified_at) = count(*) then max(modified_at) end as modified_at,
        bool_or(is_pinned) as is_pinned,
        count(*) filter (is_incomplete) as incomplete_sessions,
        bool_and(depth is not null and log_status <> 'unsupported') as is_understood
    from sessions
    group by root_key
)
select
    head.session_key, head.source, head.session_id, head.state, head.kind,
    coalesce(head.title, head.label) as title,
    head.workspace, head.workspace_key, head.created_at, totals.modified_at, head.trashed_at,
    totals.bytes, totals.subagents, totals.is_pinned, head.is_archived,
    totals.incomplete_sessions, totals.is_understood
from totals
join sessions as head on head.session_key = totals.root_key;
