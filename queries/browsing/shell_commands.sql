-- One row per shell command.
-- command: The command line.
-- description: What the model said it was for.
-- duration_ms: Time to its result, in milliseconds.
create view shell_commands as
select
    session_key, block_position, started_at, name,
    args ->> 'command' as command,
    args ->> 'description' as description,
    status, exit_code,
    epoch_ms(finished_at) - epoch_ms(started_at) as duration_ms,
    result
from tool_calls
where name in ('bash', 'pwsh') and not is_inherited;
