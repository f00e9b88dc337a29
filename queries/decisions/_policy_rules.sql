-- The rules that a policy gives each group, trashed ones too. The first workspace that matches overrides the keys it sets.
-- `match` is compared with the working directory, and, if it has no separator, with the workspace's title.
create macro _policy_rules(policy := '{}', in_source := 'local') as table
with parsed as (
    select from_json(policy::json, '{
        "keep": "bigint", "older_than": "double", "max_size": "bigint", "compress_after": "double",
        "empty_trash_after": "double", "age_by": "varchar",
        "workspaces": [{
            "match": "varchar", "keep": "bigint", "older_than": "double", "max_size": "bigint",
            "compress_after": "double", "empty_trash_after": "double"
        }]
    }') as general
),
overrides as (
    select unnest(general.workspaces) as special, generate_subscripts(general.workspaces, 1) as priority from parsed
),
patterns as (
    select
        *,
        replace(replace(regexp_replace(_directory_key(special.match), '[%_!]', '!\0', 'g'), '*', '%'), '?', '_') as pattern
    from overrides
),
heads as (select session_key, cwd, workspace from sessions where root_key = session_key and source = in_source::varchar),
matched as (
    select session_key, special
    from heads, patterns
    where case
        when _directory_key(cwd) like pattern escape '!' then true
        when regexp_matches(cwd, '^([A-Za-z]:|\\|//)') and _directory_key(cwd) like lower(replace(pattern, '\', '/')) escape '!'
            then true
        when not regexp_matches(pattern, '[/\\]') then lower(workspace) like lower(pattern) escape '!'
    end
    qualify row_number() over (partition by session_key order by priority) = 1
)
select
    session_key,
    special.match as rule,
    coalesce(special.keep, general.keep) as keep,
    coalesce(special.older_than, general.older_than) as older_than,
    coalesce(special.max_size, general.max_size) as max_size,
    case when special.max_size is not null then special.match end as size_rule,
    coalesce(special.compress_after, general.compress_after) as compress_after,
    coalesce(special.empty_trash_after, general.empty_trash_after) as empty_trash_after,
    coalesce(general.age_by, 'both') as age_by
from heads
left join matched using (session_key)
cross join parsed;
