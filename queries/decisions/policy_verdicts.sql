-- Every group of a home outside the trash, with the reason why a policy keeps it or takes it: exactly one is not NULL.
-- `policy` is the JSON that `dshdb policy --format json` gives under that name, with ages in seconds.
-- `take_reason` is `orphaned` (its key is in `orphans`), `age` (as in `retention`) or `size`.
-- In a workspace that protects more than the general rule, an orphan is judged like any other conversation.
-- For size, the oldest go until the rest fit `max_size`. That overrides `older_than`, and no other reason to keep one.
-- But a workspace's own longer `older_than` holds against the general `max_size`.
create macro policy_verdicts(policy := '{}', in_source := 'local', orphans := []) as table
with ruled as (
    select
        grp, grp.session_key, grp.bytes, rules.* exclude (session_key, keep),
        rules.keep is not null or older_than is not null as has_age_rule,
        -- With only one of the two, the other has the default of `prune`.
        _newest_kept(rules) as newest,
        epoch_ms(now()) - coalesce(older_than, 30 * 86400) * 1000 as cutoff_ms
    from _ranked_groups() as grp
    join _policy_rules(policy := policy, in_source := in_source) as rules on rules.session_key = grp.session_key
),
by_age as (
    select
        *,
        case when has_age_rule then _keep_reason(grp, newest, cutoff_ms, age_by) end as age_reason,
        case
            when age_outranks_size then age_reason
            else _keep_reason(grp, newest, 'infinity'::double, 'activity')
        end as reason_despite_size,
        case
            when grp['protection'] is null and not is_protected and list_contains(orphans::varchar[], session_key) then 'orphaned'
            when has_age_rule and age_reason is null then 'age'
        end as first_reason
    from ruled
),
sized as (
    select
        *,
        first_reason is null and reason_despite_size is null as may_go_for_size,
        sum(case when first_reason is null then bytes else 0 end) over (partition by size_rule)
            - coalesce(sum(case when may_go_for_size then bytes end) over (
                partition by size_rule order by grp['last_active_at'], grp['modified_at'], session_key
                rows between unbounded preceding and 1 preceding
            ), 0) as bytes_without_older
    from by_age
),
judged as (
    select *, coalesce(first_reason, case when may_go_for_size and bytes_without_older > max_size then 'size' end) as take_reason
    from sized
)
select
    session_key, grp['title'] as title, grp['workspace'] as workspace, grp['last_active_at'] as last_active_at,
    grp['subagents'] as subagents, bytes, take_reason,
    case
        when take_reason is not null then null
        when max_size is not null then coalesce(reason_despite_size, age_reason, 'fits')
        else coalesce(age_reason, grp['protection'], 'no_rule')
    end as keep_reason,
    rule, size_rule, max_size,
    (sum(case when take_reason is null then bytes else 0 end) over (partition by size_rule))::bigint as staying_bytes
from judged
order by last_active_at, session_key;
