-- The forks that hold text of the sessions with these ids. A fork begins with a copy of its source's history, and so
-- does a fork of that fork.
create macro _forks_of(ids := []) as table
with recursive copies (session_id, purged_id) as (
    select id, id from (select unnest(ids::varchar[]) as id)
    union
    select sessions.session_id, purged_id from sessions join copies on parent_id = copies.session_id
    where kind = 'fork'
)
select distinct session_key, purged_id from sessions join copies using (session_id)
where session_id <> purged_id and state <> 'missing'
order by all;
