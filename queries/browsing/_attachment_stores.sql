-- One home for each attachment store. Homes that share a store have the same orphans, so one speaks for all.
create macro _attachment_stores() as table
select source, home, is_writable
from sources
qualify row_number() over (partition by coalesce(store, home) order by source <> 'local', not is_writable, source) = 1
order by source <> 'local', source;
