-- Start here for what was done: each tool call once, nested ones too, across forks, copies and the trash.
-- time: When it was called.
-- conversation: The key of its conversation, subagents included.
-- title: That conversation's title.
-- workspace: That conversation's workspace.
-- name: The tool.
-- outcome: `ok`, `error`, `unfinished`, or `failed` for a shell command that exited with another status than 0.
-- duration_ms: Milliseconds until its result was logged, less the wait for approval.
-- session_key: The session or subagent that called it.
-- position: Its block in that session.
create view tool_uses as
select
    started_at as time, member.root_key as conversation, coalesce(head.title, head.label) as title, head.workspace, name,
    case when status = 'ok' and exit_code <> 0 then 'failed' else status end as outcome,
    duration_ms, exit_code, error_code, args, result, used.session_key, turn, position, member.state, member.source,
    approval_wait_ms
from _counted_tool_calls as used
join sessions as member using (session_key)
join sessions as head on head.session_key = member.root_key;
