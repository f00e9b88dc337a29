-- What each conversation's calls cost, of one model and in [since, until) if those are given.
-- `cost` and `currency` are those of its largest sum, and `costs` has every currency's.
create macro _conversation_costs(in_model := null, since := null, until := null) as table
with by_currency as (
    select root_key, currency, sum(cost)::double as amount, bool_or(cost is null) as lacks_some
    from priced_calls
    where (in_model is null or model = in_model::varchar)
        and (since is null or time >= since::timestamptz) and (until is null or time < until::timestamptz)
    group by all
)
select
    root_key as session_key, max(amount) as cost, arg_max(currency, amount) as currency,
    map_from_entries(list((currency, amount) order by currency) filter (currency is not null)) as costs,
    bool_or(lacks_some) as is_cost_partial
from by_currency
group by root_key;
