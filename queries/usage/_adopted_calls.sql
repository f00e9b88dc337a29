-- The calls in forks' copied histories of which there is no other trace, each once.
-- holder: As in _holders.
create view _adopted_calls as
with copied as (
    select
        session_key as holder, log.parent_id, log.opening,
        time, turn, step, purpose, provider, model, columns('_tokens$')
    from _inherited_calls
    join (select session_key, parent_id, opening from _files where is_log) as log using (session_key)
    union all
    select
        concat_ws('/', 'removed', source, session_id, epoch_ms(created_at)), inherited_from, opening,
        time, turn, step, purpose, provider, model, columns('_tokens$')
    from _remembered_calls
    where inherited_from is not null and source is not null
),
kept as (
    select session_id, time, turn, step, purpose, total_tokens from purged_calls
    union all
    select session_id, time, turn, step, purpose, total_tokens from _remembered_calls
    where inherited_from is null and source is not null
),
orphaned as (
    select *, row_number() over (partition by holder, time, turn, step, purpose order by total_tokens) as repeat
    from copied
    anti join (select logged_id from sessions where not is_incomplete) as parent
        on _bare_id(parent.logged_id) = _bare_id(copied.parent_id)
),
-- The missing source may itself be a fork of a session that is still here.
original as (
    select opening, time, turn, step, purpose
    from model_calls
    join (select session_key, opening from _files where is_log and opening in (select opening from orphaned)) using (session_key)
)
select holder, time, turn, step, purpose, provider, model, columns('_tokens$')
from orphaned
where not exists (
        select 1 from original
        where (original.opening, original.time, original.turn, original.step, original.purpose)
            is not distinct from (orphaned.opening, orphaned.time, orphaned.turn, orphaned.step, orphaned.purpose)
    )
    and not exists (
        select 1 from kept
        where (kept.time, kept.turn, kept.step, kept.purpose, kept.total_tokens)
            is not distinct from (orphaned.time, orphaned.turn, orphaned.step, orphaned.purpose, orphaned.total_tokens)
    )
qualify row_number() over (partition by opening, time, turn, step, purpose, repeat order by holder) = 1;
