-- Each change that a file tool made, once, across conversations, forks and copies. What a shell did is not here.
-- path: The file, in one spelling: absolute, and on Windows as it was first written.
-- number: Which change of this file it is, from 1.
-- time: When the tool was called.
-- operation: `write`, `edit` or `delete`.
-- conversation: The key of its conversation, subagents included.
-- title: That conversation's title.
-- workspace: That conversation's workspace.
-- prompt: The first prompt of its turn.
-- session_key: The session or subagent that made it.
-- position: Its block in that session.
create view file_changes as
with prompts as (
    select session_key, turn, arg_min(text, position) as prompt from blocks where kind = 'user' group by session_key, turn
)
select
    first_value(made.path) over in_order as path, row_number() over in_order as number, made.time, operation,
    made.root_key as conversation, coalesce(head.title, head.label) as title, head.workspace, prompt,
    made.session_key, made.seq, made.turn, position, made.state, made.source
from _file_calls() as made
join sessions as head on head.session_key = made.root_key
left join prompts on prompts.session_key = made.session_key and prompts.turn = made.turn
where operation <> 'read'
window in_order as (partition by file_key order by made.time, made.session_key, made.seq, operation);
