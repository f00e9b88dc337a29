-- Start here for what was done: each tool call once, nested ones too, across forks, copies and the trash.
-- time: When it was called.
-- conversation: The key of its conversation, subagents included.
-- title: That conversation's title.
-- workspace: That conversation's workspace.
-- name: The tool.
-- outcome: `ok`, `error`, `unfinished`, or `failed` for a shell command that exited with another status than 0.
-- duration_ms: Milliseconds until its result was logged.
-- session_key: The session or subagent that called it.
-- position: Its block in that session.
create view tool_uses as
with used as (
    select * from (select *, block_position as position from tool_calls)
    anti join _surplus_blocks using (session_key, position)
    where not is_inherited or (session_key, position) in (select (session_key, position) from _adopted_blocks(true))
)
select
    started_at as time, member.root_key as conversation, coalesce(head.title, head.label) as title, head.workspace, name,
    case when status = 'ok' and exit_code <> 0 then 'failed' else status end as outcome,
    epoch_ms(finished_at) - epoch_ms(started_at) as duration_ms,
    exit_code, error_code, args, result, used.session_key, turn, position, member.state, member.source
from used
join sessions as member using (session_key)
join sessions as head on head.session_key = member.root_key;
