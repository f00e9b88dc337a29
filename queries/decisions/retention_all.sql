-- Every group outside the trash, with the reason to keep it: NULL makes it a candidate.
-- In each workspace, the `keep` groups that were used last stay. So does any used in the last `days`.
-- With `age_by` 'both', a group also stays if a file of it changed in that time; 'activity' ignores file times.
-- Whether a group is in use is checked when it is deleted.
create macro retention_all(keep := 10, days := 30, as_of := null, age_by := 'both') as table
with present as (select * from sessions where state = 'present'),
-- A sync tool's copy of a directory must not push another conversation out of the newest.
copies as (
    select copy.session_key
    from present as copy
    semi join present as original on original.source = copy.source and original.session_id = copy.logged_id
    where copy.session_id <> copy.logged_id
),
duplicated as (select root_key from present qualify count(*) over (partition by source, session_id) > 1),
-- The damaged part of a log may hold later work, so only its file time is sure.
damaged as (select root_key from present semi join (from _files where may_hide_events) using (session_key)),
used as (select root_key from present semi join turns using (session_key)),
marked as (
    select
        *,
        state = 'present' and session_key not in (select session_key from copies) as is_ranked,
        session_key in (select root_key from used) as was_used,
        age_by = 'both' or session_key in (select root_key from damaged) as needs_old_files,
        epoch_ms(coalesce(as_of::timestamptz, now())) - days::double * 86400000 as cutoff
    from session_groups
    where state <> 'trashed'
),
ranked as (
    select
        *,
        case when is_ranked then row_number() over (
            partition by workspace_key, is_ranked
            order by last_active_at desc nulls last, modified_at desc nulls last, lower(session_key), session_key
        ) end as rank,
        -- A conversation that was opened, and left without a turn, must not push out one with work in it.
        case when is_ranked and was_used then row_number() over (
            partition by workspace_key, is_ranked, was_used
            order by last_active_at desc nulls last, modified_at desc nulls last, lower(session_key), session_key
        ) end as rank_among_used
    from marked
)
select
    session_key, bytes, title, workspace, modified_at, subagents, rank,
    case
        when not coalesce(keep >= 0 and days >= 0, false) then error('keep and days must be zero or more')
        when not coalesce(age_by in ('both', 'activity'), false) then error('age_by must be both or activity')
        when state = 'missing' then 'missing'
        when not is_writable then 'read_only'
        when is_pinned then 'pinned'
        when is_pinned is null then 'pins_unknown'
        when least(rank, rank_among_used) <= keep then 'recent'
        when not is_understood then 'unreadable'
        when last_active_at is null or (needs_old_files and modified_at is null) then 'age_unknown'
        when epoch_ms(last_active_at) >= cutoff then 'age'
        when needs_old_files and epoch_ms(modified_at) >= cutoff then 'file_time'
        when session_key in (select root_key from duplicated) then 'duplicate_id'
    end as keep_reason,
    source, workspace_key, last_active_at
from ranked
join sources using (source)
order by last_active_at, modified_at, session_key;
