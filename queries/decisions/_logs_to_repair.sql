-- The sessions with a fault that `dshdb repair` may mend, among the logs that have been checked.
create macro _logs_to_repair() as table
select distinct session_key, root_key from _session_findings() join sessions using (session_key)
where state = 'present' and _can_be_repaired(problem);
