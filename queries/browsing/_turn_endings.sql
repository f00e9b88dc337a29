-- A session's turns that did not complete, with the cause. `end_cause` says who cancelled one.
create macro _turn_endings(key) as table
with logged as (
    select distinct on (turn)
        try_cast(data ->> '$.turn' as bigint) as turn,
        data ->> '$.reason.reason.kind' as end_cause,
        coalesce(data ->> '$.reason.error.message', data ->> '$.reason.failure.message') as error_message
    from events
    where session_key = key and type = 'turn/end' and not is_repeat
    order by position desc
),
ended as (
    -- A turn without an end may still be running, unless another has followed it.
    select turn, error_code, coalesce(end_reason, case when ended_at is null and turn < max(turn) over () then 'interrupted' end) as end_reason
    from turns
    where session_key = key
    qualify row_number() over (partition by turn order by ended_at desc nulls last) = 1
)
select turn, end_reason, end_cause, error_code, error_message
from ended
left join logged using (turn)
where end_reason not in ('completed', 'forked') and turn is not null
order by turn;
