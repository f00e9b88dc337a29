-- The blocks of a session that started one of its subagents, or that address one by its id.
-- A log does not say which call started which subagent, so the call with the most signs of it is taken.
create macro _delegations(key) as table
with helpers as (
    select session_key, session_id, label, coalesce(label, title) as title, created_at
    from sessions
    where parent_key = key and kind = 'subagent'
),
briefs as (
    select session_key, arg_min(text, position) as brief
    from blocks
    where kind = 'user' and not is_inherited and session_key in (select session_key from helpers)
    group by session_key
),
calls as (
    select block_position as position, arguments, args, result, started_at, finished_at
    from tool_calls
    where session_key = key and block_position is not null and name <> 'list_agents'
        and regexp_matches(name, 'agent|workflow|team|^send_message$')
),
signs as (
    select
        position, session_key, title, started_at, created_at,
        coalesce(contains(arguments, '"' || session_id || '"'), false) as is_addressed,
        list_sum([
            contains(result, session_id)::int,
            ((args ->> 'description') = label)::int,
            ((args ->> 'prompt') = brief)::int,
            (created_at between started_at and coalesce(finished_at, created_at))::int
        ]) as sign_count
    from calls, helpers left join briefs using (session_key)
)
select position, session_key, title, false as is_start from signs where is_addressed
union all
select position, session_key, title, true
from signs
where sign_count > 0 and not is_addressed
qualify row_number() over (
    partition by session_key order by sign_count desc, abs(epoch_ms(created_at) - epoch_ms(started_at)), position
) = 1
order by position, session_key;
