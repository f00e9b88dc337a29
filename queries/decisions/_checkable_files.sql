-- The logs and attachments that `dshdb doctor` reads, each with a stamp that changes whenever the file does.
-- is_checked: `_checks` says what this very version of it holds.
create macro _checkable_files() as table
select
    listed.*, home, exists (
        from _checks as done where done.source = listed.source and done.path = listed.path and done.stamp = listed.stamp
    ) as is_checked
from (
    select log.source, log.path, session_key, token as stamp, bytes - superseded_bytes as bytes, modified_at
    from (select source, path, session_key, token from _files where is_log and was_read) as log
    join sessions using (session_key)
    where state = 'present' and not is_compressed and log_status in ('ok', 'torn', 'damaged')
    union all
    select source, path, null, concat(bytes, ':', epoch_us(changed_at)), bytes, changed_at from attachments
) as listed
join sources using (source);
