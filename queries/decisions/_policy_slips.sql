-- The workspaces of a policy that are there to protect conversations, and fail to. `former` is as in `_policy_matches`.
-- `fault` is `fits_nothing`, `hidden` (behind the earlier rule in `example`) or `too_narrow` (`example` is left out).
create macro _policy_slips(policy := '{}', in_source := 'local', former := '[]') as table
with exceptions as (select * from _policy_exceptions(policy := policy)),
checked as (
    select *, _policy_pattern(regexp_replace(rule, '([/\\][*?.]*|\?\*)+$', '')) as directory
    from exceptions
    where protects and not is_optional
),
matches as (
    select *, min(priority) over (partition by session_key) as first_priority
    from _policy_matches(policy := policy, in_source := in_source, former := former)
),
-- If it fits conversations that are present, only those count.
hidden as (
    select priority, min(first_priority) as earlier, count(*) as conversations
    from (from matches qualify state = 'present' or not bool_or(state = 'present') over (partition by priority))
    group by priority
    having max(first_priority) < priority
),
present as (
    select session_key, cwd, applied.priority, exceptions.rule, exceptions.rules
    from _policy_rules(policy := policy, in_source := in_source) as applied
    join sessions using (session_key)
    left join exceptions on exceptions.priority = applied.priority
    where state = 'present'
),
left_out as (
    select checked.priority, min(cwd) as example, count(*) as conversations
    from checked
    cross join present
    left join matches on matches.priority = checked.priority and matches.session_key = present.session_key
    where present.priority is distinct from checked.priority
        and case
            -- It fits only through the title of a conversation that is gone.
            when matches.priority is not null then coalesce(present.priority > checked.priority, true)
            else _directory_fits(cwd || '/.', directory || '/%')
        end
        -- Another rule may be as mild, or be meant for just that part of the directory.
        and (present.rule is null or _protects_more(checked.rules, present.rules)
            and not _directory_fits(present.rule || '/.', directory || '/%'))
    group by checked.priority
),
judged as (
    select
        checked.priority, checked.rule,
        case
            when hidden.priority is not null then 'hidden'
            when left_out.priority is not null then 'too_narrow'
            when checked.priority not in (select priority from matches) then 'fits_nothing'
        end as fault,
        coalesce(earlier_rule.rule, left_out.example) as example,
        coalesce(hidden.conversations, left_out.conversations) as conversations
    from checked
    left join hidden on hidden.priority = checked.priority
    left join exceptions as earlier_rule on earlier_rule.priority = hidden.earlier
    left join left_out on left_out.priority = checked.priority
)
select rule, fault, example, conversations from judged where fault is not null order by priority;
