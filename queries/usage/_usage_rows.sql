-- The rows of `usage`, which also say where their prices came from, so that the calls are priced only once.
-- list_price: The `detail` of some list price that applied, if any did.
-- own_prices: The prices file, if any of its prices applied.
-- unpriced: The calls without a cost, counted by their model and by what its price lacks.
create macro _usage_rows(grain, since, until, in_source, and_by) as table
with facts as (
    select
        source, root_key, workspace_key, workspace, model, time, columns('_tokens$'), cost, origin, detail, lacking,
        case when cost is not null then currency end as currency, 1 as is_call
    from _rated_calls
    union all by name
    select member.source, member.root_key, head.workspace_key, head.workspace, member.modified_at as time, 0 as is_call
    from sessions as member
    join sessions as head on head.session_key = member.root_key
    where member.is_incomplete or (member.log_status = 'torn' and _is_at_rest(member.modified_at))
),
by_currency as (
    select
        case when grain = 'day' or list_contains(and_by, 'day') then time::date end as day,
        case when grain = 'week' or list_contains(and_by, 'week') then date_trunc('week', time::date)::date end as week,
        case when grain = 'month' or list_contains(and_by, 'month') then strftime(time::date, '%Y-%m') end as month,
        case when grain = 'model' or list_contains(and_by, 'model') then model end as model,
        case when grain = 'workspace' or list_contains(and_by, 'workspace') then workspace_key end as workspace_key,
        case when grain = 'session' or list_contains(and_by, 'session') then root_key end as session_key,
        currency,
        case when total_tokens is not null and cost is null then struct_pack(model, origin, lacking) end as gap,
        max(workspace) as workspace,
        sum(is_call) as calls,
        sum(columns('_tokens$')),
        count(*) filter (is_call = 1 and total_tokens is null) as unmetered_calls,
        count(*) filter (is_call = 0) as incomplete_sessions,
        count(*) filter (total_tokens is not null and cost is null) as unpriced_calls,
        sum(cost) as cost,
        any_value(detail) filter (origin = 'list' and total_tokens is not null) as list_price,
        any_value(detail) filter (origin = 'file' and total_tokens is not null) as own_prices
    from facts
    where (since is null or time >= since::timestamptz) and (until is null or time < until::timestamptz)
        and (in_source is null or source = in_source::varchar)
        and case
            when list_has_all(['day', 'week', 'month', 'model', 'workspace', 'session'], list_prepend(grain, and_by)) then true
            else error('grain is day, week, month, model, workspace or session [catalog.sql_argument]')
        end
    group by 1, 2, 3, 4, 5, 6, 7, 8
),
totals as (
    select
        day, week, month, model, workspace_key, session_key,
        case when workspace_key is not null or session_key is not null then max(workspace) end as workspace,
        sum(columns('^calls$|_tokens$|_calls$|_sessions$'))::bigint,
        case when count(currency) = 1 then sum(cost)::double end as cost,
        case when count(currency) = 1 then max(currency) end as currency,
        map_from_entries(list((currency, by_currency.cost::double) order by currency) filter (currency is not null)) as costs,
        any_value(list_price) as list_price,
        any_value(own_prices) as own_prices,
        list(struct_insert(gap, unpriced_calls := by_currency.unpriced_calls)) filter (gap is not null) as unpriced
    from by_currency
    group by day, week, month, model, workspace_key, session_key
)
select
    totals.*, coalesce(sessions.title, sessions.label) as title,
    cache_read_tokens / nullif(input_tokens + cache_read_tokens + cache_write_tokens, 0) as cache_hit_rate
from totals
left join sessions using (session_key)
order by month, week, day, total_tokens desc nulls last, model, totals.workspace_key, totals.session_key;
