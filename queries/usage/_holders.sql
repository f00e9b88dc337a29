-- Everything that holds a session's model calls: a log, a purge in the journal, or the catalog's memory.
-- holder: What it is called in counted_calls.
-- staleness: Of several holders of one session, the lowest counts.
create view _holders as
with held as (
    select
        member.session_key as holder, coalesce(member.logged_id, member.session_id) as session_id, member.created_at,
        member.source, member.root_key, head.workspace_key, head.workspace,
        case when member.state = 'present' and member.session_id = member.logged_id then 0 else 1 end as staleness
    from sessions as member
    join sessions as head on head.session_key = member.root_key
    union all
    select distinct op || session_id, session_id, created_at, source, 'purged:' || root_id, workspace_key, workspace, 2
    from purged_calls
    union all
    select distinct on (source, session_id, created_at)
        concat_ws('/', 'removed', source, session_id, epoch_ms(created_at)), session_id, created_at, source,
        'removed:' || root_id, _key_prefix(source) || workspace_id, workspace, 3
    from _remembered_calls
    where source is not null
),
-- On Windows, neither letter case nor the kind of slash makes another directory.
placed as (
    select *, case
        when regexp_matches(workspace_key, '(^|:)disk:') and regexp_matches(workspace, '^([A-Za-z]:[\\/]|\\\\)')
        then rtrim(replace(lower(workspace), '/', '\'), '\')
    end as windows_path
    from held
)
select * exclude (windows_path) replace (
    case when windows_path is null then workspace_key else min(workspace_key) over same_place end as workspace_key,
    case when windows_path is null then workspace else min(workspace) over same_place end as workspace
)
from placed
window same_place as (partition by source, windows_path);
