-- Where less could have been paid, each with the place to look at. Findings may overlap.
-- The arguments name tables with the rows of _call_misses and _carried_blocks.
-- A finding's `kind` is a cause of cache_misses, `carried` for a long tool output, or `peak`.
create macro _bill_findings(call_table, carried_table) as table
with made as not materialized (select * from query_table(call_table)),
routes as (select provider, model, count(previous_context) as later_calls from made group by all),
misses as (
    select
        cause as kind, provider, model, currency, count(*) as calls, sum(resent_tokens)::bigint as tokens, sum(extra_cost) as cost,
        max({'size': resent_tokens, 'session_key': session_key, 'conversation': root_key, 'turn': turn, 'step': step}) as worst
    from made
    where cause is not null
    group by all
    -- Where cached tokens cost the same, nothing was lost.
    having coalesce(sum(extra_cost) > 0, true)
),
outputs as (
    select
        session_key, position, name, currency,
        max(size) as output_tokens, sum(held.calls)::bigint as calls, round(sum(held.tokens))::bigint as tokens, sum(held.cost) as cost
    from query_table(carried_table) as held
    where part = 'tool'
    group by session_key, position, name, currency
    having max(size) >= 5000 and sum(held.calls) > 1
    qualify row_number() over (partition by currency order by sum(held.cost) desc, sum(held.tokens) desc, session_key, position) <= 3
),
days as (
    select
        model, provider, currency, origin, time::date as day, min(time) as first_at, min(context_tokens) as context,
        input, output, cache_read, cache_write, count(*) as calls, sum(columns('^(input|output|cache_read|cache_write|total)_tokens$')),
        max({'size': cost, 'session_key': session_key, 'conversation': root_key, 'turn': turn, 'step': step}) as worst
    from made
    where cost is not null
    group by all
),
-- A price is a peak price if a lower one holds at other hours of the same day.
at_peak as (
    select
        days.*,
        (
            input_tokens * coalesce(days.input - rule.input, 0)::double + output_tokens * coalesce(days.output - rule.output, 0)::double
            + cache_read_tokens * coalesce(days.cache_read - rule.cache_read, 0)::double
            + cache_write_tokens * coalesce(days.cache_write - rule.cache_write, 0)::double
        ) / 1e6 as surcharge,
        bool_or(from_minute > 0 or until_minute < 1440) over same_calls as goes_by_the_hour
    from days
    join _price_rules as rule
        on rule.model = lower(days.model) and (rule.provider is null or rule.provider = lower(coalesce(days.provider, '')))
        and rule.origin = days.origin and rule.currency = days.currency and context between least_input and most_input
        and timezone(rule.timezone, first_at)::date between valid_from and valid_through
    window same_calls as (partition by days.model, days.provider, day, days.input, days.output, days.cache_read, days.cache_write)
    -- The latest price for whole days hides those before it.
    qualify priority >= coalesce(max(priority) filter (from_minute = 0 and until_minute = 1440) over same_calls, priority)
),
peak as (
    select currency, sum(calls)::bigint as calls, sum(total_tokens)::bigint as tokens, sum(surcharge) as cost, max(worst) as worst
    from (
        select * from at_peak
        where goes_by_the_hour and surcharge > 0
        qualify row_number() over (partition by model, provider, day, input, output, cache_read, cache_write order by surcharge desc) = 1
    )
    group by all
),
found as (
    select
        misses.* exclude (worst), greatest(later_calls, calls) as of_calls,
        worst.session_key, worst.conversation, worst.turn, worst.step
    from misses
    join routes on routes.provider is not distinct from misses.provider and routes.model is not distinct from misses.model
    union all by name
    select 'carried' as kind, outputs.*, root_key as conversation, turn, step
    from outputs
    join sessions using (session_key)
    join blocks using (session_key, position)
    union all by name
    select 'peak' as kind, * exclude (worst), worst.session_key, worst.conversation, worst.turn, worst.step from peak
),
starts as (
    select session_key, turn, step, min(position) as position
    from blocks
    semi join found using (session_key)
    group by all
)
select
    found.kind, found.cost, currency, tokens, calls, of_calls, provider, model, name, output_tokens,
    conversation, found.session_key, coalesce(shown.title, shown.label) as title, found.turn,
    coalesce(found.position, starts.position) as position
from found
left join starts using (session_key, turn, step)
left join sessions as shown on shown.session_key = found.session_key;
