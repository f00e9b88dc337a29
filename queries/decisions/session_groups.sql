-- One row per group: a session with its subagents. Size, age and pins cover every member.
-- subagents: Number of subagents at any depth.
-- bytes: Size of the whole group.
-- modified_at: The newest member's file time. NULL if any member's is unknown.
-- is_pinned: Some member is pinned. NULL if pins cannot be read, or an unreadable pinned session may be a member.
-- incomplete_sessions: Members whose log is incomplete.
-- is_understood: Every member has a header that this dshdb can read.
-- last_active_at: The last turn or message of any member, else its creation. NULL if any member's is unknown.
create view session_groups as
with possible_pins as (
    select guarded_key
    from _guardians
    join sessions as guardian on guardian.session_key = guardian_key
    where guardian.is_pinned
),
totals as (
    select
        root_key,
        count(*) - 1 as subagents,
        sum(bytes)::bigint as bytes,
        case when count(modified_at) = count(*) then max(modified_at) end as modified_at,
        case when count(last_active_at) = count(*) then max(last_active_at) end as last_active_at,
        case
            when bool_or(is_pinned) then true
            when not bool_or(session_key in (select guarded_key from possible_pins)) then bool_or(is_pinned)
        end as is_pinned,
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
    totals.incomplete_sessions, totals.is_understood, totals.last_active_at
from totals
join sessions as head on head.session_key = totals.root_key;
