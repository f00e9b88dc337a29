-- The groups that the tag `keep` protects: it is on a member, or on a session that may be one.
create macro _protected_by_tag() as table
with kept as (select session_key from tags where lower(tag) = 'keep')
select distinct root_key as session_key
from sessions
where session_key in (select session_key from kept)
    or session_key in (select guarded_key from _guardians where guardian_key in (select session_key from kept));
