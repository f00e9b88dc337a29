-- The blocks that another copy of the same session also has, and answers for.
create view _surplus_blocks as
with copies as (
    select session_key, source, logged_id, created_at, state <> 'present' or session_id <> logged_id as is_stale
    from sessions
    where logged_id is not null
    qualify count(*) over (partition by logged_id, created_at) > 1
)
select session_key, position
from blocks
join copies using (session_key)
where not is_inherited
qualify session_key <> first_value(session_key) over (
    partition by logged_id, created_at, time, kind order by is_stale, source <> 'local', session_key
);
