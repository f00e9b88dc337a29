-- The blocks in forks' copied histories whose original is gone, each once. Without `trashed`, the trash counts as gone.
create macro _adopted_blocks(trashed) as table
with logs as (
    select session_key, sessions.source, state, logged_id, sessions.parent_id, is_incomplete, opening
    from sessions
    join (select session_key, opening from _files where is_log) using (session_key)
    where trashed or state = 'present'
),
orphans as (
    select * from logs as child
    anti join (select logged_id from logs where not is_incomplete) as parent
        on _bare_id(parent.logged_id) = _bare_id(child.parent_id)
    where child.parent_id is not null
),
-- A session and its forks share their opening. Migration renumbers events, so blocks are matched by time and kind.
candidates as (
    select session_key, position, time, kind, is_inherited, opening, state, source
    from blocks
    join (select * from logs where opening in (select opening from orphans) or session_key in (select session_key from orphans))
        using (session_key)
    where not is_inherited or session_key in (select session_key from orphans)
)
select session_key, position
from candidates
qualify is_inherited and session_key = first_value(session_key) over (
    partition by opening, time, kind order by is_inherited, state <> 'present', source <> 'local', session_key
);
