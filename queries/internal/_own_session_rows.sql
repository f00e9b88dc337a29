-- What `sessions` holds about each session by itself, from the directory listing and the logs read so far.
-- key_prefix: What the keys of its source start with.
-- trash_stamp: The stamp that the members of a trashed group share.
-- is_in_workspace: A workspace lists it.
create view _own_session_rows as
with listed as (
    select
        folder.*,
        log.* exclude (source, path, session_key, log_status, log_error, log_error_notice),
        case when folder.listing_error is not null then 'unreadable' else log.log_status end as log_status,
        coalesce(folder.listing_error, log.log_error) as log_error,
        coalesce(folder.listing_error_notice, log.log_error_notice) as log_error_notice,
        _key_prefix(folder.source) as key_prefix
    from _folders as folder
    left join (from _files where is_log) as log using (session_key)
    where log.path is not null or folder.log_name is null
)
select
    session_key,
    source,
    session_id,
    state,
    case when is_subagent then 'subagent' when parent_id is not null then 'fork' else 'root' end as kind,
    parent_id,
    depth,
    label,
    cwd,
    coalesce(nullif(workspace_title, ''), cwd, project_dir) as workspace,
    key_prefix || coalesce(workspace_id, 'disk:' || coalesce(project_dir, header_project_dir, '')) as workspace_key,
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
    coalesce(project_dir, header_project_dir) as project_dir,
    revision,
    is_pinned,
    is_archived,
    is_compressed,
    case when was_read or state = 'missing' then coalesce(has_logged_schedule, false) end as has_logged_schedule,
    format_version,
    log_status,
    log_error,
    log_error_notice,
    coalesce(log_status not in ('ok', 'torn'), false) as is_incomplete,
    last_active_at,
    header_id as logged_id,
    key_prefix,
    trash_stamp,
    workspace_id is not null as is_in_workspace
from listed;
