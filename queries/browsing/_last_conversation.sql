-- The conversation that was used last. One that was only opened has not been used.
create macro _last_conversation() as table
select session_key
from session_groups
where state = 'present'
order by
    kind = 'subagent',
    session_key not in (select session_key from _prompts where kind = 'user') and incomplete_sessions = 0,
    coalesce(last_active_at, modified_at) desc nulls last,
    session_key
limit 1;
