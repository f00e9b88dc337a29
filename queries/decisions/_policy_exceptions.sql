-- A policy's workspaces in their order, each with the general keys filled in.
-- One `protects` if its conversations would fare worse without it: under the general rule, or under a broader workspace.
create macro _policy_exceptions(policy := '{}') as table
with listed as (
    select general, unnest(general.workspaces) as special, generate_subscripts(general.workspaces, 1) as priority
    from (select _policy_general(policy) as general)
),
filled as (
    select
        priority, general, special.match as rule, _policy_pattern(special.match) as pattern,
        coalesce(special.optional, false) as is_optional, special.max_size is not null as has_own_size,
        -- Its longer `older_than` would protect nothing if the general `max_size` overrode it.
        coalesce(
            special.older_than > coalesce(general.older_than, 30 * 86400)
                and special.max_size is null and general.max_size is not null,
            false
        ) as age_outranks_size,
        {
            'keep': coalesce(special.keep, general.keep),
            'older_than': coalesce(special.older_than, general.older_than),
            'max_size': coalesce(special.max_size, general.max_size),
            'compress_after': coalesce(special.compress_after, general.compress_after),
            'empty_trash_after': coalesce(special.empty_trash_after, general.empty_trash_after)
        } as rules
    from listed
),
milder_than_another as (
    select own.priority
    from filled as own
    join filled as other on other.priority <> own.priority
    where _protects_more(own.rules, other.rules) and (
        _directory_fits(lower(own.rule), lower(other.pattern))
        -- What is no absolute path could be meant for any directory.
        or other.priority > own.priority and not regexp_matches(own.rule, '^([A-Za-z]:|[/\\])')
    )
)
select
    * exclude (general),
    _protects_more(rules, general)
        or age_outranks_size
        or priority in (select priority from milder_than_another)
        -- Orphans go at any age, so where nothing else does, the defaults of `prune` are the measure.
        or coalesce(
            general.collect_orphans and general.keep is null and general.older_than is null
            and (rules.keep > 10 or rules.older_than > 30 * 86400),
            false
        ) as protects
from filled;
