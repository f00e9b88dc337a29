-- What a policy removes from the trash for good. What was set aside belongs to no workspace, and has the general rule.
create macro _policy_purges(policy := '{}', in_source := 'local') as table
with waiting as (
    select
        held.*,
        case when kind = 'conversation' then empty_trash_after else (policy::json ->> 'empty_trash_after')::double end as seconds
    from _trash_to_empty(in_source := in_source) as held
    left join _policy_rules(policy := policy, in_source := in_source) as rules on rules.session_key = held.key
)
select kind, key, bytes
from waiting
where epoch_ms(since) < epoch_ms(now()) - seconds * 1000
order by kind <> 'conversation', kind, bytes, key;
