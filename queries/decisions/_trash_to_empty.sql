-- What `trash empty` takes: all that was trashed or set aside, or only what has been there for `days`.
-- The smallest conversations come first, since on a full disk each one needs a little room in the journal.
create macro _trash_to_empty(in_source := 'local', days := null) as table
with waiting as (
    select source, 'conversation' as kind, session_key as key, bytes, trashed_at as since
    from session_groups where state = 'trashed'
    union all
    select source, 'attachment', attachment_id, sum(bytes), max(changed_at) from set_aside group by source, attachment_id
    union all
    select source, 'residue', name, sum(bytes), max(modified_at) from _aside_residue group by source, name
)
select kind, key, bytes::bigint as bytes, since
from waiting
where source = in_source::varchar and (days is null or epoch_ms(since) < epoch_ms(now()) - days::double * 86400000)
order by kind <> 'conversation', kind, bytes, key;
