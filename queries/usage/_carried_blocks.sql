-- What each stretch of context cost over all the calls that carried it. It is cost_parts by block instead of by call.
-- The arguments name tables with the rows of _stepped_calls and _context_stretches.
create macro _carried_blocks(call_table, stretch_table) as table
with marks as (
    select
        session_key, era, currency, context_tokens / line_tokens as scale,
        unnest(
            _price_marks(line_tokens, context_tokens, cache_read_tokens, cache_write_tokens, read_price, write_price, input_price),
            recursive := true
        )
    from query_table(call_table)
    where number is not null
),
-- A mark counts for part of the stretch that it lies in, and for the whole of each earlier one.
within as (
    select
        marks.session_key, marks.era, currency, low,
        sum(price) as price, sum(price * (least(place, high) - low)) as cost,
        sum(scale * is_end::int) as scale, sum(scale * is_end::int * (least(place, high) - low)) as tokens,
        sum(is_end::int) as calls
    from (select * from marks where is_end or price <> 0) as marks
    asof join query_table(stretch_table) as laid on laid.session_key = marks.session_key and laid.era = marks.era and place > low
    group by all
),
reach as (select session_key, era, currency, max(low) as last_low from within group by all)
select
    laid.session_key, position, part, name, reach.currency, high - laid.low as size,
    (coalesce(within.calls, 0) + coalesce(sum(within.calls) over later, 0))::bigint as calls,
    coalesce(within.tokens, 0) + size * coalesce(sum(scale) over later, 0) as tokens,
    case when reach.currency is not null then coalesce(within.cost, 0) + size * coalesce(sum(price) over later, 0) end as cost
from query_table(stretch_table) as laid
join reach on reach.session_key = laid.session_key and reach.era = laid.era and laid.low <= last_low
left join within
    on within.session_key = laid.session_key and within.era = laid.era and within.low = laid.low
    and within.currency is not distinct from reach.currency
window later as (
    partition by laid.session_key, laid.era, reach.currency order by laid.low desc rows between unbounded preceding and 1 preceding
);
