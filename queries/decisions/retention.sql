-- The groups that may go, oldest first, with the bytes each would free. `retention_all` says why the others stay.
create macro retention(keep := 10, days := 30, as_of := null, age_by := 'both') as table
select * exclude (keep_reason)
from retention_all(keep := keep, days := days, as_of := as_of, age_by := age_by)
where keep_reason is null
order by last_active_at, modified_at, session_key;
