-- One row per turn that had a prompt: what was asked, the last thing answered, and what it took.
-- prompt: The turn's prompts, joined by blank lines.
-- answer: The last assistant text of the turn.
create view exchanges as
with said as (
    select
        session_key, turn,
        min(time) as time,
        string_agg(text, chr(10) || chr(10) order by position) filter (kind = 'user') as prompt,
        arg_max(text, position) filter (kind = 'assistant') as answer,
        bool_or(is_human) as is_human,
        count(*) filter (kind = 'tool') as tool_calls
    from blocks
    where not is_inherited and kind in ('user', 'assistant', 'tool')
    group by session_key, turn
),
spent as (select session_key, turn, sum(total_tokens)::bigint as total_tokens from model_calls group by session_key, turn),
ended as (select session_key, turn, arg_max(end_reason, ended_at) as end_reason from turns group by session_key, turn)
select session_key, turn, time, prompt, answer, is_human, tool_calls, total_tokens, end_reason
from said
left join spent using (session_key, turn)
left join ended using (session_key, turn)
where prompt is not null;
