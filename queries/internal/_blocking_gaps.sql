-- The gaps that cancel a verdict on a home's attachments: its own, and those of homes that share its store.
create macro _blocking_gaps(in_source := null, vouched := []) as table
select *
from _open_gaps(vouched := vouched)
where in_source is null or store = (select store from sources where source = in_source::varchar);
