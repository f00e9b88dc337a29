-- The sessions that `delete --when-closed` is to move to the trash, once the host lets go of them.
-- With a `drop_reason` that will not happen: `gone`, `continued`, `pinned` or `tagged`.
-- Only a new prompt continues a session: work that was under way may run to its end.
create macro pending_deletes() as table
with wished as (
    select wish.*, coalesce(session_key, _key_prefix(wish.source) || wish.session_id) as head_key, root_key
    from _wishes as wish
    left join (from sessions where state = 'present') using (source, session_id)
),
used as (
    select head_key, case when count(last_active_at) = count(*) then sum(epoch_ms(last_active_at)) end as activity_now
    from _family join sessions on session_key = member_key
    where head_key in (select head_key from wished)
    group by head_key
)
select
    head_key as session_key, source, session_id, wished_at,
    case
        when root_key is null then 'gone'
        when prompts is null and activity_now is distinct from activity then 'continued'
        when prompts is not null and coalesce(prompts_now > prompts, true) then 'continued'
        when root_key in (select root_key from sessions where is_pinned) then 'pinned'
        when root_key in (select session_key from _protected_by_tag()) then 'tagged'
    end as drop_reason
from wished
left join used using (head_key)
left join _prompts_given() using (head_key)
order by wished_at, session_key;
