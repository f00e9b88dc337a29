-- Directories that a rule just fails to cover: those below one that it names, and the one that it gives as `dir/*`.
create macro _policy_near_misses(policy := '{}', in_source := 'local') as table
with named as (
    select rule, _directory_key(regexp_replace(rule, '[/\\]\*$', '')) as directory
    from (select unnest(json_extract_string(policy::json, '$.workspaces[*].match')) as rule)
)
select named.rule, min(cwd) as example, count(*) as conversations
from _policy_rules(policy := policy, in_source := in_source) as rules
join sessions using (session_key)
join named on starts_with(_directory_key(cwd) || '/', directory || '/')
where rules.rule is null and state = 'present'
group by named.rule
order by named.rule;
