-- One row per tool, from the calls in tool_uses.
-- errors: Calls that failed.
-- unfinished: Calls with no known outcome.
-- nonzero_exits: Shell commands that ran and exited with a non-zero status.
-- error_rate: Errors as a share of the calls that finished.
-- median_ms: Median time to a result, in milliseconds, less the wait for approval.
-- p95_ms: 95th percentile of that time.
-- calls: Number of calls.
-- approval_wait_ms: Milliseconds that its calls waited for approval, in all.
create view tool_stats as
select
    name,
    count(*) as calls,
    count(*) filter (status = 'error') as errors,
    count(*) filter (status = 'unfinished') as unfinished,
    count(*) filter (exit_code <> 0) as nonzero_exits,
    errors / nullif(calls - unfinished, 0) as error_rate,
    median(duration_ms) as median_ms,
    round(quantile_cont(duration_ms, 0.95), 2) as p95_ms,
    sum(approval_wait_ms)::bigint as approval_wait_ms
from _counted_tool_calls
group by name;
