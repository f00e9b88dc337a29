-- Tokens and cost by `day`, `model`, `workspace` or `session`, subagents rolled up, for calls in [since, until).
-- `cost` sums the priced calls if they share a currency; `costs` has every currency's sum.
create macro usage(grain := 'day', since := null, until := null, in_source := null) as table
with facts as (
    select source, root_key, workspace_key, workspace, model, time, columns('_tokens$'), cost, currency, 1 as is_call
    from priced_calls
    union all by name
    select member.source, member.root_key, head.workspace_key, head.workspace, member.modified_at as time, 0 as is_call
    from sessions as member
    join sessions as head on head.session_key = member.root_key
    where member.is_incomplete
),
by_currency as (
    select
        case when grain = 'day' then time::date end as day,
        case when grain = 'model' then model end as model,
        case when grain = 'workspace' then workspace_key end as workspace_key,
        case when grain = 'session' then root_key end as session_key,
        currency,
        max(workspace) as workspace,
        sum(is_call) as calls,
        sum(columns('_tokens$')),
        count(*) filter (is_call = 1 and total_tokens is null) as unmetered_calls,
        count(*) filter (is_call = 0) as incomplete_sessions,
        count(*) filter (total_tokens is not null and cost is null) as unpriced_calls,
        sum(cost) as cost
    from facts
    where (since is null or time >= since::timestamptz) and (until is null or time < until::timestamptz)
        and (in_source is null or source = in_source::varchar)
        and case
            when grain in ('day', 'model', 'workspace', 'session') then true
            else error('grain is day, model, workspace or session')
        end
    group by 1, 2, 3, 4, 5
),
totals as (
    select
        day, model, workspace_key, session_key,
        case when grain in ('workspace', 'session') then max(workspace) end as workspace,
        sum(columns('^calls$|_tokens$|_calls$|_sessions$')),
        case when count(currency) = 1 then sum(cost)::double end as cost,
        case when count(currency) = 1 then max(currency) end as currency,
        map_from_entries(list((currency, by_currency.cost::double) order by currency) filter (currency is not null)) as costs
    from by_currency
    group by day, model, workspace_key, session_key
)
select totals.*, coalesce(sessions.title, sessions.label) as title
from totals
left join sessions using (session_key)
order by day, total_tokens desc nulls last, model, totals.workspace_key, totals.session_key;
