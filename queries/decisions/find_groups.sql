-- The groups that pass the filters of `list`, `retention` and `prune`. A NULL filter lets all through.
-- `status` is active, archived, pinned, missing or trashed; without it, the trash is left out.
-- The range is [since, until) on the last activity, or on the file time where the log has not been read.
create macro find_groups(
    matching := null, in_source := null, in_workspace := null, status := null,
    min_bytes := null, since := null, until := null
) as table
select session_groups.*
from session_groups
where (matching is null or contains(
        lower(concat_ws(chr(10), title, workspace, session_id, nullif(source, 'local'))), lower(matching::varchar)
    ))
    and (in_source is null or source = in_source::varchar)
    and (in_workspace is null or workspace_key = in_workspace::varchar or lower(workspace) = lower(in_workspace::varchar)
        or session_key in (select session_key from sessions where cwd = in_workspace::varchar))
    and case coalesce(status::varchar, 'any')
        when 'any' then state <> 'trashed'
        when 'active' then state = 'present' and is_archived is not true
        when 'archived' then state <> 'trashed' and is_archived
        when 'pinned' then state <> 'trashed' and is_pinned
        else state = status::varchar
    end
    and (min_bytes is null or bytes >= min_bytes::bigint)
    and (since is null or coalesce(last_active_at, modified_at) >= since::timestamptz)
    and (until is null or coalesce(last_active_at, modified_at) < until::timestamptz);
