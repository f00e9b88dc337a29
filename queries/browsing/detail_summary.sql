-- A session's whole-log figures, without a fork's copies, and its first 200 subagents.
-- `assistant_message_count` counts the model's steps, and `answer_count` those in which it said something.
create macro detail_summary(key) as table
with own_blocks as (
    select
        count(*) filter (kind = 'user' and not is_inherited) as user_message_count,
        count(*) filter (kind = 'injection' and not is_inherited) as injected_count,
        count(*) filter (kind = 'tool' and not is_inherited) as tool_call_count,
        count(distinct (seq, time)) filter (kind = 'assistant' and not is_inherited) as answer_count,
        count(*) as block_count,
        count(*) filter (is_inherited) as inherited_block_count
    from blocks
    where session_key = key
),
own_events as (
    select
        count(*) filter (type = 'turn/start') as turn_count,
        count(*) filter (type = 'assistant/message') as assistant_message_count
    from events
    where session_key = key and not is_inherited and not is_repeat
),
used as (
    select coalesce(list(model order by first_seq, model), []) as models
    from (
        select model, min(seq) as first_seq from model_calls
        where session_key = key and purpose = 'chat' and model is not null
        group by model
    )
),
helpers as (
    select
        coalesce(list(
            struct_pack(session_key, title := coalesce(label, title), bytes) order by created_at, session_key
        )[:200], []) as subagents,
        count(*) as subagents_total
    from _family
    join sessions on session_key = member_key
    where head_key = key and distance > 0
)
select
    session_key, title, state, kind, parent_key, workspace, cwd, created_at, last_event_at as last_activity,
    turn_count, user_message_count, injected_count, assistant_message_count, tool_call_count,
    block_count, inherited_block_count, models,
    (select sum(total_tokens)::bigint from model_calls where session_key = key) as total_tokens,
    subagents, subagents_total, bytes, log_status, log_error, log_error_notice,
    (
        select sum(total_tokens)::bigint from model_calls
        where session_key in (select member_key from _family where head_key = key)
    ) as tokens_with_subagents,
    answer_count,
    (
        select max(member.last_active_at) from sessions as member
        where member.session_key in (select member_key from _family where head_key = key)
    ) as last_active_at
from sessions, own_blocks, own_events, used, helpers
where session_key = key;
