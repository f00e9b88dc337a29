-- One row per tool.
-- errors: Calls that failed.
-- unfinished: Calls with no known outcome.
-- nonzero_exits: Shell commands that ran and exited with a non-zero status.
-- error_rate: Errors as a share of the calls that finished.
-- median_ms: Median time to a result, in milliseconds.
-- p95_ms: 95th percentile of that time.
-- calls: Number of calls.
create view tool_stats as
select
    name,
    count(*) as calls,
    count(*) filter (status = 'error') as errors,
    count(*) filter (status = 'unfinished') as unfinished,
    count(*) filter (exit_code <> 0) as nonzero_exits,
    errors / nullif(calls - unfinished, 0) as error_rate,
    median(epoch_ms(finished_at) - epoch_ms(started_at)) as median_ms,
    round(quantile_cont(epoch_ms(finished_at) - epoch_ms(started_at), 0.95), 2) as p95_ms
from tool_calls
where not is_inherited
group by name;
