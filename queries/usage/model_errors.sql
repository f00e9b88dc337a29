-- One row per model and kind of failure.
-- calls: Calls that failed this way.
-- sessions: Sessions they were in.
-- first_at: The first such failure.
-- last_at: The latest.
create view model_errors as
select
    provider, model, error_code,
    count(*) as calls,
    count(distinct session_key) as sessions,
    sum(total_tokens)::bigint as total_tokens,
    min(time) as first_at,
    max(time) as last_at
from model_calls
where finish_reason = 'error' or error_code is not null
group by provider, model, error_code;
