-- counted_calls with the price in force at each call's time. `dshdb usage` and `dshdb sql --prices` load the prices.
-- root_key: As in counted_calls.
-- cost: What the call cost. NULL if it is unmetered, or uses a kind of token that has no price.
-- currency: The currency of that cost.
create view priced_calls as
with prices as (
    select unnest(from_json(coalesce(getvariable('dshdb_prices')::varchar, '[]'), '[{
        "priority": "bigint", "model": "varchar", "provider": "varchar", "currency": "varchar", "timezone": "varchar",
        "valid_from": "date", "valid_through": "date", "weekdays": "bigint[]", "from_minute": "bigint", "until_minute": "bigint",
        "input": "decimal(18, 9)", "output": "decimal(18, 9)", "cache_read": "decimal(18, 9)", "cache_write": "decimal(18, 9)"
    }]'), recursive := true)
),
calls as (select *, date_trunc('minute', make_timestamp(epoch_us(time))) as utc_minute from counted_calls),
-- Prices change on whole minutes, so each model and minute is looked up once.
minutes as (
    select used.*, prices.* exclude (model, provider), timezone(prices.timezone, timezone('UTC', utc_minute)) as local_time
    from (select distinct model, provider, utc_minute from calls where getvariable('dshdb_prices') is not null) as used
    join prices on prices.model = lower(used.model) and (prices.provider is null or prices.provider = lower(used.provider))
),
in_force as (
    select distinct on (model, provider, utc_minute) *
    from minutes
    where local_time::date between valid_from and valid_through
        and list_contains(weekdays, isodow(local_time))
        and hour(local_time) * 60 + minute(local_time) between from_minute and until_minute - 1
    order by priority desc
),
costed as (
    select
        calls.* exclude (utc_minute),
        (
            case when input_tokens = 0 then 0 else input_tokens::decimal(38, 0) * input end
            + case when output_tokens = 0 then 0 else output_tokens::decimal(38, 0) * output end
            + case when cache_read_tokens = 0 then 0 else cache_read_tokens::decimal(38, 0) * cache_read end
            + case when cache_write_tokens = 0 then 0 else cache_write_tokens::decimal(38, 0) * cache_write end
        ) * 0.000001 as amount,
        in_force.currency as priced_in
    from calls
    left join in_force
        on in_force.model = calls.model and in_force.utc_minute = calls.utc_minute
        and in_force.provider is not distinct from calls.provider
)
select
    * exclude (amount, priced_in),
    case when priced_in is not null then amount end as cost,
    case when amount is not null then priced_in end as currency
from costed;
