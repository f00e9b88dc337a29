-- The conversations outside the trash with a known fault, of their own or of a subagent.
create macro _faulty_groups() as table
select root_key as session_key, bool_or(_can_be_repaired(problem)) as can_be_repaired
from _session_findings() join sessions using (session_key)
where state = 'present' and problem not in ('over_limit', 'unsupported', 'attachment_set_aside')
group by root_key;
