-- Stored attachments whose digest occurs nowhere, and that have not changed for `grace_hours`.
-- Uploaded files count only with `files`. Raises while `scan_gaps` has a row that is not `vouched` for.
create macro orphan_attachments(
    grace_hours := 24, files := false, ignore_mentions := [], in_source := null, vouched := []
) as table
with refusal as (
    select 'cannot tell which attachments are orphans: ' || min(path || ': ' || why) || ' (see scan_gaps) [catalog.sql_orphans]' as message
    from _blocking_gaps(in_source := in_source, vouched := vouched)
    having count(*) > 0
)
select attachment_id, bytes, kind, changed_at, source
from attachment_verdicts(grace_hours := grace_hours, files := files, ignore_mentions := ignore_mentions, vouched := vouched)
where keep_reason is null and not is_set_aside and (in_source is null or source = in_source::varchar)
union all
-- In every column and the filter, so that no outer query can optimise the error away.
select error(message), error(message), error(message), error(message), error(message)
from refusal
where error(message)
order by bytes desc, attachment_id;
