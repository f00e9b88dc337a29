-- counted_calls, each with its cost and the price behind it.
-- root_key: As in counted_calls.
-- cost: As in priced_calls.
-- lacking: The kinds of token that the call used and that its price leaves out.
create view _rated_calls as
with used as (select *, date_trunc('minute', make_timestamp(epoch_us(time))) as utc_minute from counted_calls),
-- Prices change on whole minutes, so each model and minute is looked up once.
minutes as (
    select moment.*, rule.* exclude (model, provider), timezone(rule.timezone, timezone('UTC', utc_minute)) as local_time
    from (select distinct model, provider, utc_minute from used) as moment
    join _price_rules as rule
        on rule.model = lower(moment.model) and (rule.provider is null or rule.provider = lower(coalesce(moment.provider, '')))
    where rule.currency is not null
),
in_force as (
    select *
    from minutes
    where local_time::date between valid_from and valid_through
        and list_contains(weekdays, isodow(local_time)) and not list_contains(except_days, local_time::date)
        and hour(local_time) * 60 + minute(local_time) between from_minute and until_minute - 1
    qualify rank() over (partition by model, provider, utc_minute order by priority desc) = 1
)
select
    used.* exclude (utc_minute),
    case when currency is not null then (
        case when input_tokens = 0 then 0 else input_tokens::decimal(38, 0) * input end
        + case when output_tokens = 0 then 0 else output_tokens::decimal(38, 0) * output end
        + case when cache_read_tokens = 0 then 0 else cache_read_tokens::decimal(38, 0) * cache_read end
        + case when cache_write_tokens = 0 then 0 else cache_write_tokens::decimal(38, 0) * cache_write end
        + coalesce(request, 0)
    ) * 0.000001 end as cost,
    nullif(concat_ws(
        ', ',
        case when input_tokens > 0 and input is null then 'input' end,
        case when output_tokens > 0 and output is null then 'output' end,
        case when cache_read_tokens > 0 and cache_read is null then 'cache_read' end,
        case when cache_write_tokens > 0 and cache_write is null then 'cache_write' end
    ), '') as lacking,
    currency, origin, detail, input, output, cache_read, cache_write
from used
left join in_force
    on in_force.model = used.model and in_force.utc_minute = used.utc_minute
    and in_force.provider is not distinct from used.provider
    and input_tokens + cache_read_tokens + cache_write_tokens between least_input and most_input;
