-- The gaps that cancel a verdict on a home's attachments: its own, and those of homes that share its store.
create macro _blocking_gaps(in_source := null) as table
select scan_gaps.*, gapped.home
from scan_gaps
join sources as gapped using (source)
where in_source is null or gapped.store = (select store from sources where source = in_source::varchar);
