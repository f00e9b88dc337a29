-- The chat calls and attempts in each log, copied ones too, each beside the one before it.
-- An era lasts from one compaction, prune or rewind to the next. Its context is laid along a line, which each call
-- lengthens by its `growth`. `line_tokens` exceeds the context once that has shrunk for no logged reason.
-- With `in_conversation` or `since`, sessions that cannot matter are left out.
create macro _context_steps(in_conversation, since) as table
with made as (
    select
        session_key, coalesce(logged_id, session_id) as session_id, state, seq, time, started_at, turn, step, purpose,
        provider, model, total_tokens, input_tokens + cache_read_tokens + cache_write_tokens as context_tokens
    from (select * from model_calls union all by name select * from _inherited_calls)
    join sessions using (session_key)
    where purpose in ('chat', 'attempt') and seq is not null and input_tokens + cache_read_tokens + cache_write_tokens > 0
        and (in_conversation is null or root_key = in_conversation::varchar)
        and (since is null or last_event_at >= since::timestamptz)
),
changes as (
    select
        session_key, seq, count(*) filter (kind <> 'prompt') over so_far as era,
        last_value(fingerprint ignore nulls) over so_far as prompt
    from (
        select session_key, seq, kind, fingerprint from _context_changes
        union all
        select session_key, replaced_at, 'hidden', null from _hidden_spans where replaced_at is not null
    )
    window so_far as (partition by session_key order by seq)
),
paired as (
    select
        made.*, coalesce(era, 0) as era, row_number() over in_order as number,
        lag(context_tokens) over in_order as previous_context, lag(time) over in_order as previous_time,
        lag(provider) over in_order is distinct from provider or lag(model) over in_order is distinct from model as is_other_model,
        lag(coalesce(era, 0)) over in_order is distinct from coalesce(era, 0) as starts_era,
        lag(prompt) over in_order is distinct from prompt as is_other_prompt
    from made
    asof left join changes on changes.session_key = made.session_key and made.seq > changes.seq
    window in_order as (partition by made.session_key order by made.seq, time, total_tokens, context_tokens)
),
grown as (
    select *, case when starts_era then context_tokens else greatest(0, context_tokens - previous_context) end as growth
    from paired
)
select *, (sum(growth) over (partition by session_key, era order by number))::bigint as line_tokens from grown;
