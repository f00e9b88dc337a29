-- The sessions that a policy compresses, unless it takes them.
create macro _policy_compressions(policy := '{}', in_source := 'local') as table
with rules as (select * from _policy_rules(policy := policy, in_source := in_source)),
due as (
    select ages.compress_after, found.session_key
    from (select distinct compress_after, age_by from rules where compress_after is not null) as ages,
        lateral (select session_key from compressible(days := ages.compress_after / 86400, age_by := ages.age_by)) as found
)
select due.session_key
from due
join sessions as member on member.session_key = due.session_key
join rules on rules.session_key = member.root_key and rules.compress_after = due.compress_after
order by due.session_key;
