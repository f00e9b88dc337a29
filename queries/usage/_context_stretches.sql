-- Where each block lies on the line of each era of _context_steps: from `low` to `high`, in tokens.
-- A call's growth is divided by length among the blocks that came since the call before. An era's first call is divided
-- among the blocks that are left, by the size that each had.
create macro _context_stretches(in_conversation, since) as table
with steps as materialized (
    select session_key, seq, number, era, starts_era and number > 1 as is_restart, growth, line_tokens
    from _context_steps(in_conversation, since)
),
pieces as (
    select
        session_key, seq, position, null::varchar as name, greatest(text_bytes, 1) as bytes,
        case
            when kind in ('assistant', 'reasoning') then 'answers'
            when kind = 'user' or is_human then 'human'
            when summary.before is not null then 'summary'
            else 'injection'
        end as part
    from blocks
    left join (select session_key as held_by, position as before from blocks where kind = 'compaction') as summary
        on summary.held_by = blocks.session_key and summary.before = blocks.position - 1
    where kind in ('user', 'injection', 'assistant', 'reasoning')
    union all
    select session_key, seq, block_position, name, greatest(text_bytes, 1), 'tool'
    from tool_calls
    where parent_call_id is null
    union all
    select session_key, seq, -1, null, bytes - coalesce(lag(bytes) over (partition by session_key order by seq), 0), 'instructions'
    from _context_changes
    where kind = 'prompt'
),
arrived as materialized (
    select pieces.*, number, is_restart, growth
    from pieces
    asof join steps on steps.session_key = pieces.session_key and pieces.seq < steps.seq
    where bytes > 0
),
-- The growth cannot be measured at a restart, so what came just then is taken to have three bytes to a token.
sized as (
    select *, case when is_restart then bytes / 3 else growth * (bytes / sum(bytes) over (partition by session_key, number)) end as tokens
    from arrived
    where session_key in (select session_key from steps where is_restart)
),
hidden as (
    select sized.session_key, position, min(replaced_at) as hidden_at
    from sized
    join _hidden_spans as span on span.session_key = sized.session_key and sized.seq between first_seq and last_seq
    where part <> 'instructions'
    group by all
),
pruned as (
    select session_key, block_position as position, min(change.seq) as pruned_at, min(change.bytes) as bytes_left
    from _context_changes as change
    join tool_calls using (session_key, call_id, turn, step)
    where kind = 'pruned'
    group by all
),
weighed as (
    select session_key, number, seq, position, part, name, bytes::double as weight from arrived where not is_restart
    union all
    select
        session_key, steps.number, sized.seq, position, part, name,
        tokens * case when pruned_at < steps.seq then least(1, bytes_left / bytes) else 1 end
    from sized
    left join hidden using (session_key, position)
    left join pruned using (session_key, position)
    join steps using (session_key)
    where steps.is_restart and sized.number <= steps.number and coalesce(hidden_at > steps.seq, true)
),
shared as (
    select
        session_key, era, number, position, coalesce(part, 'unknown') as part, name, growth, line_tokens - growth as start,
        coalesce(sum(weight) over (in_order rows between unbounded preceding and 1 preceding), 0) as weight_before,
        coalesce(sum(weight) over (in_order rows unbounded preceding), 1) as weight_through,
        coalesce(sum(weight) over (in_order rows between unbounded preceding and unbounded following), 1) as whole_weight
    from steps
    left join (select * from weighed where weight > 0) as weighed using (session_key, number)
    where growth > 0
    window in_order as (partition by session_key, number order by part <> 'instructions', part <> 'summary', position, weighed.seq)
)
select * from (
    select
        session_key, era, number, position, part, name,
        start + round(growth * (weight_before / whole_weight))::bigint as low,
        start + round(growth * (weight_through / whole_weight))::bigint as high
    from shared
)
where high > low;
