-- One row per shell command, from the calls in tool_uses.
-- command: The command line.
-- description: What the model said it was for.
-- duration_ms: Time to its result, in milliseconds, less the wait for approval.
create view shell_commands as
select
    session_key, block_position, started_at, name,
    args ->> 'command' as command,
    args ->> 'description' as description,
    status, exit_code, duration_ms, result, approval_wait_ms
from _counted_tool_calls
where name in ('bash', 'pwsh');
