-- One row per turn that had a prompt: what was asked, the last thing answered, and what it took.
-- It has the prompts of `messages`: each once, across forks, copies and the trash.
-- prompt: The turn's prompts, joined by blank lines.
-- answer: The last assistant text of the turn.
create view exchanges as
with said as (
    select
        session_key, turn,
        min(time) as time,
        string_agg(text, chr(10) || chr(10) order by position) filter (kind = 'user' or is_human) as prompt,
        arg_max(text, position) filter (kind = 'assistant') as answer,
        bool_or(is_human) as is_human,
        count(*) filter (kind = 'tool') as tool_calls,
        bool_or(is_inherited) as is_adopted
    from _counted_blocks
    where kind in ('user', 'assistant', 'tool') or is_human
    group by session_key, turn
),
made as (
    select session_key, turn, total_tokens from model_calls
    union all
    select session_key, turn, total_tokens
    from _inherited_calls
    semi join (from said where is_adopted) using (session_key, turn)
),
spent as (select session_key, turn, sum(total_tokens)::bigint as total_tokens from made group by session_key, turn),
ended as (select session_key, turn, arg_max(end_reason, ended_at) as end_reason from turns group by session_key, turn)
select session_key, turn, time, prompt, answer, is_human, tool_calls, total_tokens, end_reason
from said
left join spent using (session_key, turn)
left join ended using (session_key, turn)
where prompt is not null;
