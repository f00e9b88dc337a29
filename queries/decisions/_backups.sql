-- One row per backup, newest first.
create macro _backups(in_source := null) as table
select backup_key as key, list(session_id order by session_id) as session_ids, sum(bytes) as bytes, source
from shelved_sessions
where backup_key is not null and (in_source::varchar is null or source = in_source::varchar)
group by source, backup_key
order by key desc;
