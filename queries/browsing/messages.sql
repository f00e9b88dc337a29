-- Start here for what was said: each message once, across forks, copies and the trash.
-- time: When it was logged.
-- conversation: The key of its conversation, subagents included.
-- title: That conversation's title.
-- workspace: That conversation's workspace.
-- role: `human` if a person typed it, `agent` for a brief to a subagent, `assistant`, `injection`, `system` or `compaction`.
-- text: The whole text, without reasoning.
-- session_key: The session or subagent that holds it.
-- position: Its first block in that session.
create view messages as
with said as (
    select
        session_key, time, turn,
        case when is_human then 'human' when kind = 'user' then 'agent' else kind end as role,
        string_agg(text, chr(10) || chr(10) order by position) as text,
        min(position) as position,
        bool_or(is_replaced) as is_replaced
    from _counted_blocks
    where kind not in ('tool', 'reasoning')
    group by session_key, seq, time, turn, role
)
select
    time, member.root_key as conversation, coalesce(head.title, head.label) as title, head.workspace, role, text,
    is_replaced, said.session_key, turn, position, member.state, member.source
from said
join sessions as member using (session_key)
join sessions as head on head.session_key = member.root_key;
