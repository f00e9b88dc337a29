-- Start here for tokens and cost: each model call once, across forks, copies, trash and purges. It adds up to `usage`.
-- time: When the call was logged.
-- conversation: The key of its conversation, subagents included. Once that is gone, `purged:` or `removed:` and its id.
-- title: That conversation's title. NULL once it is gone.
-- workspace: That conversation's workspace.
-- cost: At your price, else the list price. NULL if the call is unmetered or has no price.
-- currency: The currency of that cost.
-- session_id: The session or subagent that made the call.
-- is_subagent: A subagent made it, an orphaned one too.
create view calls as
select
    made.time, made.root_key as conversation, coalesce(head.title, head.label) as title, made.workspace,
    model, provider, purpose, columns('_tokens$'), cost::double as cost, currency,
    head.kind is not distinct from 'subagent'
        or made.session_id <> coalesce(head.logged_id, head.session_id, made.root_key[instr(made.root_key, ':') + 1:])
        as is_subagent,
    made.session_id, turn, step, made.workspace_key, made.source
from priced_calls as made
left join sessions as head on head.session_key = made.root_key;
