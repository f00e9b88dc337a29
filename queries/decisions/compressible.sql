-- Sessions whose whole group is neither pinned nor tagged `keep`, and strictly older than `days`, with a whole log that the host wrote.
-- With `age_by` 'both', its files must be that old too; 'activity' ignores file times.
create macro compressible(days := 30, age_by := 'both') as table
select member.session_key, member.bytes, member.title
from sessions as member
join session_groups as grp on grp.session_key = member.root_key
join sources on sources.source = member.source
where member.state = 'present' and member.log_status = 'ok' and not member.is_compressed and is_writable
    and not grp.is_pinned and grp.session_key not in (select session_key from _protected_by_tag())
    and (age_by = 'activity' or epoch_ms(grp.modified_at) < epoch_ms(now()) - days::double * 86400000)
    and epoch_ms(coalesce(grp.last_active_at, grp.modified_at)) < epoch_ms(now()) - days::double * 86400000
order by member.session_key;
