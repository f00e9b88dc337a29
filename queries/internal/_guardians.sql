-- Pairs in which a pin on one session protects another, although they are not known to be in one group.
-- guarded_key: The session that is protected.
-- guardian_key: The session whose pin protects it.
create view _guardians as
-- A session without a readable header could be a subagent of any other in its project directory.
select guarded.session_key as guarded_key, headerless.session_key as guardian_key
from sessions as headerless
join sessions as guarded using (source, project_dir, state)
where state = 'present' and headerless.depth is null and guarded.session_key <> headerless.session_key
union all
-- A renamed directory is all that is left of the session that the index lists.
select renamed.session_key, listed.session_key
from sessions as renamed
join sessions as listed on listed.source = renamed.source and listed.session_id = renamed.logged_id
where renamed.state = 'present' and listed.state = 'missing';
