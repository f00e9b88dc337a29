-- The groups that pass the filters of `list`, `search`, `retention` and `prune`. A NULL filter lets all through.
-- `in_source`, `in_workspace`, `status` and `tagged` take one value, or a list of which any will do.
-- `matching` is any part of the title, the workspace or the source, or the start of the id after `session-`.
-- A workspace is named by its key, its title or its directory. A group has the tags of all its members.
-- `status` is active, archived, pinned, missing or trashed; without it, the trash is left out.
-- The range is [since, until) on the last activity, or on the file time where the log has not been read.
-- With `as_listed`, an orphaned subagent goes by its directory alone, and not by its project's workspace.
create macro find_groups(
    matching := null, in_source := null, in_workspace := null, status := null,
    min_bytes := null, since := null, until := null, tagged := null, as_listed := false
) as table
with placed as (
    select session_key, workspace as place, workspace_key as place_key from _listed_workspaces where as_listed
    union all
    select session_key, workspace, workspace_key from sessions where not as_listed
)
select session_groups.*
from session_groups
join placed using (session_key)
where (matching is null
        -- An incomplete log has its id for a title.
        or contains(
            lower(concat_ws(chr(10), nullif(title, session_id), place, nullif(source, 'local'))), lower(matching::varchar)
        )
        or lower(matching::varchar) <> 'session-'
            and starts_with(_bare_id(lower(session_id)), _bare_id(lower(matching::varchar)))
    )
    and (in_source is null or list_contains(_as_list(in_source), source))
    and (in_workspace is null or session_key in (
        select member.session_key
        from sessions as member
        join placed as listing using (session_key)
        cross join (select unnest(_as_list(in_workspace)) as name)
        where listing.place_key = name or lower(listing.place) = lower(name)
            or _directory_key(member.cwd) = _directory_key(name)
    ))
    and (tagged is null or session_key in (
        select root_key
        from tags
        join sessions using (session_key)
        where lower(tag) in (select lower(unnest(_as_list(tagged))))
    ))
    and case when status is null then state <> 'trashed' else list_has_any(_as_list(status), [
        state,
        case when state = 'present' and is_archived is not true then 'active' end,
        case when state <> 'trashed' and is_archived then 'archived' end,
        case when state <> 'trashed' and is_pinned then 'pinned' end
    ]) end
    and (min_bytes is null or bytes >= min_bytes::bigint)
    and (since is null or coalesce(last_active_at, modified_at) >= since::timestamptz)
    and (until is null or coalesce(last_active_at, modified_at) < until::timestamptz);
