-- Every stored or set-aside attachment, with the reason to keep it: NULL makes it an orphan.
-- Reasons: scan_incomplete, referenced, mentioned (only in text; see `holders`), uploaded_file, recent.
-- `ignore_mentions` lists holders whose text does not count. Their attachment parts always do.
-- `vouched` lists locations in `scan_gaps` that are known to refer to nothing.
create macro attachment_verdicts(grace_hours := 24, files := false, ignore_mentions := [], vouched := []) as table
with objects as (
    select source, attachment_id, kind, bytes, changed_at, false as is_set_aside, ignore_mentions::varchar[] as ignored
    from attachments
    union all
    select source, attachment_id, kind, bytes, changed_at, true, ignored_holders
    from set_aside
),
neighbours as (
    select own.source, other.source as neighbour
    from sources as own
    join sources as other on other.store = own.store
),
digests as (select distinct attachment_id, attachment_id[8:] as wanted from objects),
unreferenced as (
    select * from digests where wanted not in (select digest from digest_mentions where is_reference)
        or (select count(distinct store) > 1 from sources)
),
mentions as (
    select attachment_id, source, path, session_key, is_reference
    from digests join digest_mentions on digest = wanted
    union all
    select attachment_id, source, path, session_key, false
    from unreferenced join (from digest_mentions where strlen(digest) > 64) on contains(digest, wanted)
    union all
    select attachment_id, source, path, session_key, true
    from attachment_refs join sessions using (session_key)
),
held as (
    select
        objects.source, objects.attachment_id, objects.kind, objects.is_set_aside,
        bool_or(is_reference) as is_referenced,
        list_sort(list(distinct coalesce(session_key, path))) as holders
    from objects
    join neighbours on neighbours.source = objects.source
    join mentions on mentions.attachment_id = objects.attachment_id and mentions.source = neighbour
    where is_reference or not coalesce(list_contains(ignored, coalesce(session_key, path)), false)
    group by all
),
unsearched as (
    select neighbours.source from neighbours join _open_gaps(vouched := vouched) as gap on gap.source = neighbour
)
select
    source, attachment_id, kind, bytes, changed_at, is_set_aside, holders,
    case
        when is_referenced then 'referenced'
        when holders is not null then 'mentioned'
        when source in (select source from unsearched) then 'scan_incomplete'
        when is_set_aside then null
        when kind = 'file' and files is not true then 'uploaded_file'
        when grace_hours >= 0 and epoch_ms(changed_at) <= epoch_ms(now()) - grace_hours::double * 3600000 then null
        else 'recent'
    end as keep_reason
from objects
left join held using (source, attachment_id, kind, is_set_aside);
