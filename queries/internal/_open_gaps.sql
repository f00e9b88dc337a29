-- The gaps that the user has not vouched for, in the settings or just this once.
create macro _open_gaps(vouched := []) as table
select scan_gaps.*, home, store
from scan_gaps
join sources using (source)
where location is null
    or location not in (select location from _vouched union all select unnest(vouched::varchar[]));
