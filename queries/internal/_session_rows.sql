-- What `sessions` should hold, from the directory listing and the logs read so far.
create view _session_rows as
with recursive listed as (
    select
        folder.*,
        log.* exclude (source, path, session_key, log_status, log_error),
        case when folder.listing_error is not null then 'unreadable' else log.log_status end as log_status,
        coalesce(folder.listing_error, log.log_error) as log_error,
        _key_prefix(folder.source) as key_prefix,
        _bare_id(folder.session_id) as bare_id,
        _bare_id(log.parent_id) as bare_parent_id
    from _folders as folder
    left join _files as log on log.session_key = folder.session_key and log.is_log
    where log.path is not null or folder.log_name is null
),
parents as (
    select
        child.session_key,
        parent.session_key as parent_key,
        parent.trash_stamp is not distinct from child.trash_stamp as is_beside_parent,
        child.is_subagent and is_beside_parent as is_member
    from listed as child
    join listed as parent
        on parent.source = child.source and parent.bare_id = child.bare_parent_id
        and parent.state <> 'missing' and parent.session_key <> child.session_key
    qualify row_number() over (
        partition by child.session_key
        order by parent.session_id <> child.parent_id, not is_beside_parent, parent.trash_stamp desc nulls first, parent_key
    ) = 1
),
members as (
    select session_key, session_key as root_key
    from listed
    where session_key not in (select session_key from parents where is_member)
    union all
    select parents.session_key, members.root_key
    from members
    join parents on parents.parent_key = members.session_key and parents.is_member
)
select
    listed.session_key,
    source,
    session_id,
    state,
    case when is_subagent then 'subagent' when parent_id is not null then 'fork' else 'root' end as kind,
    parent_id,
    coalesce(parents.parent_key, key_prefix || parent_id) as parent_key,
    coalesce(members.root_key, listed.session_key) as root_key,  -- a cycle has no head
    depth,
    label,
    cwd,
    coalesce(nullif(workspace_title, ''), cwd, listed.project_dir) as workspace,
    key_prefix || coalesce(workspace_id, 'disk:' || coalesce(listed.project_dir, header_project_dir, '')) as workspace_key,
    case when log_status not in ('ok', 'torn') then session_id else title end as title,
    case when log_status in ('ok', 'torn') then title_source end as title_source,
    created_at,
    last_event_at,
    modified_at,
    trashed_at,
    bytes,
    superseded_bytes,
    files,
    path,
    coalesce(listed.project_dir, header_project_dir) as project_dir,
    revision,
    is_pinned,
    is_archived,
    is_compressed,
    case when was_read or state = 'missing' then coalesce(has_logged_schedule, false) end as has_logged_schedule,
    format_version,
    log_status,
    log_error,
    coalesce(log_status not in ('ok', 'torn'), false) as is_incomplete,
    last_active_at,
    header_id as logged_id
from listed
left join parents on parents.session_key = listed.session_key
left join members on members.session_key = listed.session_key;
