-- Tokens per day and model, in the connection's time zone.
-- day: The day.
-- calls: Number of model calls.
-- unmetered_calls: Calls that logged no usage.
-- cache_hit_rate: The share of all input tokens that was read from the cache.
create view usage_daily as
select
    time::date as day,
    model,
    count(*) as calls,
    count(*) filter (total_tokens is null) as unmetered_calls,
    sum(columns('_tokens$'))::bigint,
    sum(cache_read_tokens) / nullif(sum(input_tokens + cache_read_tokens + cache_write_tokens), 0) as cache_hit_rate
from counted_calls
group by day, model;
