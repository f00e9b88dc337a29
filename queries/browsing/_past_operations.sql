-- The history, with what each operation was about. The journal holds no titles, so a purged conversation has none.
-- kind: `attachment`, `residue`, `policy`, `plugin`, `folder` or `conversation`.
-- title: The conversation's title, whether it is in the trash by now or not.
-- is_gone: It was a conversation, and no session has its id any more.
create view _past_operations as
with operations as (
    select
        *,
        case
            when action = 'move' then 'folder'
            when key like '%sha256:%' then 'attachment'
            when action = 'save-policy' then 'policy'
            when action in ('install-plugin', 'remove-plugin') then 'plugin'
            when action in ('gc-residue', 'set-aside', 'put-back', 'unlink') then 'residue'
            else 'conversation'
        end as kind,
        -- A key in the trash is `trash:STAMP-ID`.
        regexp_replace(substr(key, length(_key_prefix(source)) + 1), '^trash:[^-]*-', '') as session_id
    from history
),
titles as (
    select source, session_id, max(title) as title from sessions group by source, session_id
)
select
    operations.source, position, run, time, action, key, outcome, bytes, kind, title,
    kind = 'conversation' and titles.session_id is null as is_gone
from operations
left join titles on titles.source = operations.source and titles.session_id = operations.session_id;
