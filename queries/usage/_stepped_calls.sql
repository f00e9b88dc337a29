-- The calls in [since, until) with their prices, each with its row of _context_steps if a log still holds it.
create macro _stepped_calls(in_conversation, since, until, in_source) as table
with steps as (
    select * from _context_steps(in_conversation, since)
    -- Copies of a session repeat its calls.
    qualify row_number() over (
        partition by session_id, time, turn, step, purpose, total_tokens, context_tokens
        order by state <> 'present', session_key, number
    ) = 1
),
made as (
    select * replace (cost::double as cost, case when cost is not null then currency end as currency),
        input_tokens + cache_read_tokens + cache_write_tokens as context_tokens
    from _rated_calls
    where (in_conversation is null or root_key = in_conversation::varchar)
        and (since is null or time >= since::timestamptz) and (until is null or time < until::timestamptz)
        and (in_source is null or source = in_source::varchar)
)
select
    made.*, session_key, seq, started_at, era, number, line_tokens,
    previous_context, previous_time, is_other_model, starts_era, is_other_prompt,
    -- What one token cost in each stretch of the context: first the cached one, then the one written to the cache.
    coalesce(cache_read::double, 0) / 1e6 as read_price,
    coalesce(case when cache_write_tokens > 0 then cache_write else input end::double, 0) / 1e6 as write_price,
    coalesce(input::double, 0) / 1e6 as input_price,
    cache_read_tokens * read_price + cache_write_tokens * write_price + input_tokens * input_price as context_cost
from made
left join steps
    on steps.session_id = made.session_id and steps.purpose = made.purpose
    and steps.total_tokens = made.total_tokens and steps.context_tokens = made.context_tokens
    and steps.time is not distinct from made.time
    and steps.turn is not distinct from made.turn and steps.step is not distinct from made.step;
