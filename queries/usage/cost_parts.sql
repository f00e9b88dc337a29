-- What each model call's tokens and cost went on. It adds up to `calls`. A block is charged in every call that carries it.
-- The growth of the context between two calls is measured; its division among the blocks between them is estimated by length.
-- time: When the call was logged.
-- conversation: As in calls.
-- title: As in calls.
-- workspace: As in calls.
-- part: `instructions`, `human`, `answers`, `tool`, `injection`, `summary`, `output`, or `unknown` where the text is gone.
-- name: The tool, if the part is `tool`.
-- tokens: The call's tokens in this part.
-- cost: What the call paid for them. NULL if it has no price.
-- currency: The currency of that cost.
-- session_id: The session or subagent that made the call.
create view cost_parts as
-- DuckDB 1.2 may work these rows out twice, so their numbers must not depend on the order in which they come.
with made as materialized (
    select *, row_number() over (order by stepped) as call from _stepped_calls(null, null, null, null) as stepped
),
stretches as materialized (
    select *, concat_ws(':', part, name) as kind,
        sum(high - low) over (partition by session_key, era, part, name order by low) - (high - low) as tokens_before
    from _context_stretches(null, null)
),
kinds as (select session_key, era, kind, part, name, min(number) as first_number from stretches group by all),
marks as (
    select
        call, made.session_key, made.era, kind, part, name, context_tokens / line_tokens as scale,
        unnest(
            _price_marks(line_tokens, context_tokens, cache_read_tokens, cache_write_tokens, read_price, write_price, input_price),
            recursive := true
        )
    from made
    join kinds on kinds.session_key = made.session_key and kinds.era = made.era and first_number <= number
),
placed as (
    select
        call, marks.part, marks.name,
        sum((tokens_before + least(place, high) - low) * scale) filter (is_end) as share,
        sum((tokens_before + least(place, high) - low) * price) as cost
    from (select * from marks where is_end or price <> 0) as marks
    asof join stretches
        on stretches.session_key = marks.session_key and stretches.era = marks.era and stretches.kind = marks.kind
        and marks.place > stretches.low
    group by all
),
parts as (
    -- Rounding the running total keeps the sum of the whole numbers right.
    select
        call, part, name, cost,
        round(sum(share) over so_far)::bigint
            - round(coalesce(sum(share) over (so_far rows between unbounded preceding and 1 preceding), 0))::bigint as tokens
    from placed
    window so_far as (partition by call order by part, name)
    union all by name
    select * from (
        select call, unnest(_unplaced_parts(number is not null, purpose, context_tokens, output_tokens, context_cost, cost), recursive := true)
        from made
    )
    where tokens > 0 or cost <> 0
)
select
    made.time, made.root_key as conversation, coalesce(head.title, head.label) as title, made.workspace, model, provider, purpose,
    part, name, tokens, case when made.cost is not null then parts.cost end as cost, currency,
    made.session_id, turn, step, made.workspace_key, made.source
from parts
join made using (call)
left join sessions as head on head.session_key = made.root_key;
