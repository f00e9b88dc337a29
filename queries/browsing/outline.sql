-- One row per turn of a session: where it begins, its prompt, its last answer, the files that it changed, and how it ended.
-- `end_reason` is NULL unless the turn failed, was cancelled or was cut off.
create macro outline(key) as table
with said as (
    select
        turn,
        coalesce(min(position) filter (kind = 'user' or is_human), min(position)) as position,
        min(time) as time,
        -- A turn that no prompt began, such as one woken by a subagent's report, goes by what was added to it.
        coalesce(
            arg_min(text, position) filter (kind = 'user' or is_human), arg_min(text, position) filter (kind = 'injection')
        ) as prompt,
        arg_max(text, position) filter (kind = 'assistant') as answer,
        bool_or(is_human) as is_human,
        bool_and(is_inherited) as is_inherited,
        count(*) filter (kind = 'tool') as tool_calls
    from blocks
    where session_key = key and turn is not null
    group by turn
),
changed as (
    select turn, list(distinct path order by path) as files from file_changes where session_key = key group by turn
)
select
    turn, position, time, prompt, answer, is_human, is_inherited, tool_calls, coalesce(files, []) as files,
    end_reason, end_cause, error_code, error_message
from said
left join changed using (turn)
left join _turn_endings(key) using (turn)
order by position;
