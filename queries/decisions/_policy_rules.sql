-- The rules that a policy gives each group, trashed ones too. The first workspace that fits overrides the keys it sets.
create macro _policy_rules(policy := '{}', in_source := 'local') as table
with first_matches as (
    select session_key, min(priority) as priority
    from _policy_matches(policy := policy, in_source := in_source)
    group by session_key
)
select
    session_key, rule, priority, coalesce(protects, false) as is_protected,
    coalesce(rules.keep, general.keep) as keep,
    coalesce(rules.older_than, general.older_than) as older_than,
    coalesce(rules.max_size, general.max_size) as max_size,
    case when has_own_size then rule end as size_rule,
    coalesce(age_outranks_size, false) as age_outranks_size,
    coalesce(rules.compress_after, general.compress_after) as compress_after,
    coalesce(rules.empty_trash_after, general.empty_trash_after) as empty_trash_after,
    coalesce(general.age_by, 'both') as age_by
from (select session_key from sessions where root_key = session_key and source = in_source::varchar)
left join first_matches using (session_key)
left join _policy_exceptions(policy := policy) using (priority)
cross join (select _policy_general(policy) as general);
