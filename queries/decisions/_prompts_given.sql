-- How many prompts a session and its subagents have been given: for `of_key`, and for each whose delete waits.
-- A subagent's brief is none, since a turn that is already running can start a subagent.
-- `prompts_now` is NULL if one of their logs cannot be read whole.
create macro _prompts_given(of_key := null) as table
with asked as (
    select session_key from sessions
    where session_key = of_key::varchar or session_id in (select session_id from _wishes)
),
members as (
    select
        head_key, bool_or(is_incomplete) as is_unknown,
        count(*) filter (is_human) as typed,
        count(*) filter (_prompts.kind = 'user' and not is_human) as sent_to_subagent
    from _family
    join sessions on sessions.session_key = member_key
    left join _prompts on _prompts.session_key = member_key and not is_inherited
    where head_key in (from asked)
    group by head_key, member_key
)
select
    head_key,
    case when not bool_or(is_unknown) then sum(typed + greatest(sent_to_subagent - 1, 0))::bigint end as prompts_now
from members
group by head_key;
