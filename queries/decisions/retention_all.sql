-- Every group outside the trash, with the reason to keep it: NULL makes it a candidate.
-- The newest `keep` groups of each workspace stay, and so does any not strictly older than `days`.
-- Whether a group is in use is checked when it is deleted.
create macro retention_all(keep := 10, days := 30, as_of := null) as table
with ranked as (
    select
        *,
        case when state = 'present' then row_number() over (
            partition by workspace_key, state order by modified_at desc nulls last, lower(session_key), session_key
        ) end as rank
    from session_groups
    where state <> 'trashed'
)
select
    session_key, bytes, title, workspace, modified_at, subagents, rank,
    case
        when not coalesce(keep >= 0 and days >= 0, false) then error('keep and days must be zero or more')
        when state = 'missing' then 'missing'
        when not is_writable then 'read_only'
        when is_pinned then 'pinned'
        when is_pinned is null then 'pins_unknown'
        when rank <= keep then 'recent'
        when modified_at is null then 'age_unknown'
        when epoch_ms(modified_at) >= epoch_ms(coalesce(as_of::timestamptz, now())) - days::double * 86400000 then 'age'
        when not is_understood then 'unreadable'
    end as keep_reason,
    source, workspace_key
from ranked
join sources using (source)
order by modified_at, session_key;
