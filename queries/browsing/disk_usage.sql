-- Where a home's bytes are. No byte is in two rows.
-- category: `sessions`, `old generations`, `attachments`, `caches`, `trash`, `backups` or `other`.
-- name: The workspace, or the kind of thing.
-- items: Number of sessions, objects or files.
-- bytes: Size on disk, hard links counted once.
create view disk_usage as
with parts as (
    select
        member.source, 'sessions' as category, max(head.workspace) as name, count(*) as items,
        sum(member.bytes - member.superseded_bytes) as bytes
    from sessions as member
    join sessions as head on head.session_key = member.root_key
    where member.state = 'present'
    group by member.source, head.workspace_key
    union all
    select source, 'old generations', null, count(*), sum(superseded_bytes)
    from sessions where state = 'present' and superseded_bytes > 0 group by source
    union all
    select source, 'attachments', kind || 's', count(*), sum(bytes) from attachments group by source, kind
    union all
    select source, 'trash', 'sessions', count(*), sum(bytes) from sessions where state = 'trashed' group by source
    union all
    select source, 'trash', 'attachments', count(*), sum(bytes) from set_aside group by source
    union all
    select source, split_part(category, '/', 1), nullif(split_part(category, '/', 2), ''), files, bytes from _other_disk_use
)
select source, category, name, items, bytes::bigint as bytes from parts;
