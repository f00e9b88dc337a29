-- The copies of sessions that lie outside their own directories, and that a purge therefore leaves.
create macro _copies_elsewhere(in_source := 'local') as table
select session_id, path from shelved_sessions where source = in_source::varchar
union
select session_id, path from _headers as header
where source = in_source::varchar and not exists (from shelved_sessions where starts_with(header.path, path || '/'))
order by all;
