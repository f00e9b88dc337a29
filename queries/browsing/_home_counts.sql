-- How much one home holds, or all of them. `is_partial` says that some logs could not be read or listed.
-- `blank` counts those of the conversations that never had a turn, which the host does not list.
create macro _home_counts(in_source := null) as table
select
    count(*) filter (state = 'present' and root_key = session_key) as conversations,
    count(*) filter (
        state = 'present' and kind = 'root' and not is_incomplete and session_key not in (select session_key from turns)
    ) as blank,
    count(*) filter (state = 'present' and root_key <> session_key) as subagents,
    count(*) filter (state = 'trashed' and root_key = session_key) as trashed,
    count(*) filter (is_incomplete or (log_status = 'torn' and _is_at_rest(modified_at))) > 0
        or exists (from problems where hides_sessions and source = coalesce(in_source::varchar, source)) as is_partial
from sessions
where source = coalesce(in_source::varchar, source);
