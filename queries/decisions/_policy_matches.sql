-- Each group, trashed ones too, with every workspace of a policy that fits it.
-- `match` is compared with the working directory, and, if it has no separator, with the workspace's title.
-- `former` is JSON: the `cwd` and `workspace` of conversations that are no longer in the home.
create macro _policy_matches(policy := '{}', in_source := 'local', former := '[]') as table
with heads as (
    select session_key, state, cwd, listed.workspace
    from sessions
    join _listed_workspaces as listed using (session_key)
    where root_key = session_key and source = in_source::varchar
    union all
    select 'former:' || row_number() over (order by place.cwd, place.workspace), 'former', place.cwd, place.workspace
    from (select unnest(from_json(former::json, '[{"cwd": "varchar", "workspace": "varchar"}]')) as place)
),
direct as (
    select session_key, state, cwd, priority, protects
    from heads, _policy_exceptions(policy := policy)
    where _directory_fits(cwd, pattern)
        or not regexp_matches(pattern, '[/\\]') and lower(workspace) like lower(pattern) escape '!'
),
-- No workspace lists an orphaned subagent, so it has no title to go by. A title protects the whole directory.
protected_directories as (select distinct _directory_key(cwd) as directory, priority from direct where protects)
select session_key, state, priority from direct
union
select session_key, state, priority from heads join protected_directories on directory = _directory_key(cwd);
