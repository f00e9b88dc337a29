-- What one session's own calls cost, for each turn and currency, and in all. Calls without a price have no currency.
create macro _session_costs(key) as table
select
    grouping(turn) = 1 as is_total, turn, currency, count(*) as calls, sum(total_tokens)::bigint as total_tokens,
    sum(cost)::double as cost, count(*) filter (total_tokens is not null and cost is null) as unpriced_calls
from priced_calls
where session_id = (select coalesce(logged_id, session_id) from sessions where session_key = key)
group by grouping sets ((turn, currency), (currency))
order by is_total, turn, currency;
