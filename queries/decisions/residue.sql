-- What sessions that exist nowhere left behind, with the reason to keep each item: NULL means it may go.
-- `stored_ids` lists the sessions in older hosts' single-file stores, which a sync does not parse.
create macro residue(grace_hours := 24, in_source := 'local', stored_ids := [], vouched := []) as table
with gaps as (select * from _open_gaps(vouched := vouched)),
found as (
    select source, kind, path, session_id, bytes, modified_at, status, is_proven from _leftovers
    union all by name
    select source, 'index_id' as kind, session_id, 0 as bytes, is_pinned from sessions where state = 'missing'
    union all by name
    select in_source::varchar as source, 'store_entry' as kind, unnest(stored_ids::varchar[]) as session_id, 0 as bytes
),
aged as (
    select
        found.*,
        known.bare_id is not null as does_session_exist,
        (epoch_ms(now()) - epoch_ms(modified_at)) / 3600000 as hours
    from found
    left join _known_ids as known
        on known.source = found.source and known.bare_id = _bare_id(found.session_id)
    where found.source = in_source::varchar
)
select
    kind || ':' || coalesce(path, session_id) as key, kind, path, session_id, bytes,
    case
        when exists (from gaps where hides_sessions and gaps.source = aged.source) then 'listing_incomplete'
        when kind = 'index_id' and is_pinned is not false then 'pinned'
        when kind = 'index_id' and (aged.source, session_id) in (select (source, session_id) from tags where lower(tag) = 'keep')
            then 'tagged'
        when kind = 'temporary' and not coalesce(hours >= grace_hours, false) then 'recent'
        when kind = 'empty_project' and path[10:] in (select project_dir from sessions where state = 'trashed')
            then 'needed_for_restore'
        when kind = 'spill' and exists (from gaps) then 'scan_incomplete'
        when kind = 'spill' and parse_filename(path) in (select folder from spill_mentions where session_key is not null
            or not starts_with(spill_mentions.path, aged.path)) then 'cited'
        when kind = 'spill' and (not is_proven or session_id in (select session_id from sessions where state <> 'missing'))
            then 'namesake'
        when kind = 'unknown_folder' then 'unproven'
        when kind = 'side_chat' then case
            when status not in ('open', 'prepared', 'closing', 'markerless') then 'unproven'
            when session_id is not null and not is_proven then 'unproven'
            when status = 'prepared' and hours < 1 or status = 'markerless' and hours < 24 then 'recent'
        end
    end as keep_reason,
    source
from aged
where not (does_session_exist and kind in ('cache', 'index_id', 'store_entry', 'spill'))
order by kind, key;
