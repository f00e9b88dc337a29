-- The context of each of a session's own chat calls, and the first block of the call's step.
create macro _context_chart(key) as table
with own as (select root_key, coalesce(logged_id, session_id) as session_id from sessions where session_key = key),
starts as (select turn, step, min(position) as position from blocks where session_key = key group by all)
select
    turn, step, position, context_tokens, cache_read_tokens, resent_tokens, cause,
    starts_era and number > 1 as follows_compaction
from _call_misses((select root_key from own), null, null, null) as made
left join starts using (turn, step)
where made.session_id = (select session_id from own) and number is not null
order by made.time, number;
