-- _stepped_calls, with `resent_tokens`, `extra_cost` and `cause` on each call that missed the cache, as in cache_misses.
create macro _call_misses(in_conversation, since, until, in_source) as table
with made as materialized (select * from _stepped_calls(in_conversation, since, until, in_source)),
-- Of a log that is gone, only the counts are left.
gone as (
    select *, count(*) filter (purpose = 'compaction') over (partition by source, session_id order by time) as compactions
    from (
        select source, session_id, time, turn, step, purpose, provider, model, columns('_tokens$') from purged_calls
        union all
        select source, session_id, time, turn, step, purpose, provider, model, columns('_tokens$') from _remembered_calls
        where source is not null
    )
),
gone_steps as (
    select distinct on (session_id, time, turn, step, purpose, total_tokens)
        session_id, time, turn, step, purpose, total_tokens,
        lag(total_tokens - output_tokens) over in_order as previous_context, lag(time) over in_order as previous_time,
        lag(provider) over in_order is distinct from provider or lag(model) over in_order is distinct from model as is_other_model,
        lag(compactions) over in_order <> compactions as starts_era
    from gone
    where purpose in ('chat', 'attempt') and total_tokens > output_tokens
    window in_order as (partition by source, session_id order by time, turn, step)
    order by session_id, time, turn, step, purpose, total_tokens, previous_time nulls last
),
caching as (
    select distinct provider, model, true as has_cache
    from (
        select provider, model, cache_read_tokens from model_calls
        union all select provider, model, cache_read_tokens from _inherited_calls
        union all select provider, model, cache_read_tokens from _side_calls
        union all select provider, model, cache_read_tokens from gone
    )
    where cache_read_tokens > 0
),
compared as (
    select
        made.*,
        least(coalesce(made.previous_context, gone_steps.previous_context, 0), context_tokens) - cache_read_tokens as resent,
        case
            when coalesce(made.is_other_model, gone_steps.is_other_model) then 'model_changed'
            when has_cache is null then 'no_cache'
            when coalesce(made.starts_era, gone_steps.starts_era) then 'history_changed'
            when is_other_prompt then 'prompt_changed'
            when epoch_ms(coalesce(started_at, made.time)) - epoch_ms(coalesce(made.previous_time, gone_steps.previous_time)) > 300000
                then 'idle'
            else 'provider'
        end as likely_cause
    from made
    left join gone_steps
        on gone_steps.session_id = case when made.number is null then made.session_id end
        and gone_steps.time = made.time and gone_steps.purpose = made.purpose and gone_steps.total_tokens = made.total_tokens
        and gone_steps.turn is not distinct from made.turn and gone_steps.step is not distinct from made.step
    left join caching on caching.provider is not distinct from made.provider and caching.model is not distinct from made.model
)
select
    * exclude (resent, likely_cause),
    case when resent >= 1024 then resent end as resent_tokens,
    case when resent >= 1024 then likely_cause end as cause,
    case when resent >= 1024 and cost is not null and cache_read is not null then
        least(resent, cache_write_tokens) * write_price + greatest(0, resent - cache_write_tokens) * input_price - resent * read_price
    end as extra_cost
from compared;
