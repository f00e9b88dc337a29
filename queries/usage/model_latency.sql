-- One row per model, over its answered calls.
-- calls: Number of answered calls.
-- median_first_token_ms: Median wait for the first token, in milliseconds.
-- p95_first_token_ms: 95th percentile of that wait.
-- median_duration_ms: Median time to the whole answer.
-- output_tokens_per_second: Output tokens over the time spent streaming them.
create view model_latency as
with timed as (
    select
        provider, model, output_tokens,
        epoch_ms(first_token_at) - epoch_ms(started_at) as wait_ms,
        epoch_ms(time) - epoch_ms(first_token_at) as streaming_ms,
        epoch_ms(time) - epoch_ms(started_at) as duration_ms
    from model_calls
    where purpose = 'chat'
)
select
    provider, model,
    count(*) as calls,
    median(wait_ms) as median_first_token_ms,
    round(quantile_cont(wait_ms, 0.95), 2) as p95_first_token_ms,
    median(duration_ms) as median_duration_ms,
    1000 * sum(output_tokens) filter (streaming_ms > 0)
        / sum(streaming_ms) filter (streaming_ms > 0 and output_tokens is not null) as output_tokens_per_second
from timed
group by provider, model;
