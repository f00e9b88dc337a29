-- Every model call ever made, once: trashed, purged and removed sessions count, and copies are not repeated.
-- purpose: As in model_calls, or `side` for a side chat, which no log holds.
-- root_key: The head of the calling session's group. Once that is gone, `purged:` or `removed:` and its id.
create view counted_calls as
with copies as (select *, count(*) over (partition by session_id, created_at) > 1 as is_copied from _holders),
without_a_log as materialized (
    select op || session_id as holder, time, turn, step, purpose, provider, model, columns('_tokens$') from purged_calls
    union all
    select
        concat_ws('/', 'removed', source, session_id, epoch_ms(created_at)),
        time, turn, step, purpose, provider, model, columns('_tokens$')
    from _remembered_calls
    where inherited_from is null
    union all
    select * from _adopted_calls
),
made as not materialized (
    select session_key as holder, time, turn, step, purpose, provider, model, columns('_tokens$') from model_calls
    union all
    select * from without_a_log
),
-- Copies can diverge, and migration renumbers seq, so calls are matched by when and where they were made.
copied as (
    select *, row_number() over (partition by holder, time, turn, step, purpose order by total_tokens) as repeat
    from made
    join (from copies where is_copied) using (holder)
),
counted as (
    select * from made join (from copies where not is_copied) using (holder)
    union all
    select * exclude (repeat) from copied
    qualify row_number() over (
        partition by session_id, created_at, time, turn, step, purpose, repeat
        order by staleness, source <> 'local', holder
    ) = 1
)
select
    source, session_id, root_key, workspace_key, workspace, time, turn, step, purpose, provider, model,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, total_tokens
from counted
union all
select * from _counted_side_calls;
