-- Every group outside the trash, ranked in its workspace, with the facts that `_keep_reason` judges it by.
-- `protection` is a reason to keep it that no rule overrides.
create macro _ranked_groups() as table
with present as (select * from sessions where state = 'present'),
-- A sync tool's copy of a directory must not push another conversation out of the newest.
copies as (
    select copy.session_key
    from present as copy
    semi join present as original on original.source = copy.source and original.session_id = copy.logged_id
    where copy.session_id <> copy.logged_id
),
duplicated as (select root_key from present qualify count(*) over (partition by source, session_id) > 1),
-- The damaged part of a log may hold later work, so only its file time is sure.
damaged as (select root_key from present semi join (from _files where may_hide_events) using (session_key)),
used as (
    select root_key from present semi join turns using (session_key)
    except
    select session_key from _parentless_subagents where not is_conversation
),
marked as (
    select
        *,
        state = 'present' and session_key not in (select session_key from copies) as is_ranked,
        session_key in (select root_key from used) as was_used,
        session_key in (select root_key from damaged) as is_damaged,
        session_key in (select root_key from duplicated) as is_duplicated,
        session_key in (select session_key from _protected_by_tag()) as is_tagged_keep,
        source in (select source from problems where kind = 'bad_tags') as are_tags_unknown
    from session_groups
    join (select session_key, workspace_key as ranked_in from _listed_workspaces) using (session_key)
    where state <> 'trashed'
),
ranked as (
    select
        *,
        case when is_ranked then row_number() over (
            partition by ranked_in, is_ranked
            order by last_active_at desc nulls last, modified_at desc nulls last, lower(session_key), session_key
        ) end as rank,
        -- Neither a conversation that was left without a turn nor an orphaned subagent may push out one with work in it.
        case when is_ranked and was_used then row_number() over (
            partition by ranked_in, is_ranked, was_used
            order by last_active_at desc nulls last, modified_at desc nulls last, lower(session_key), session_key
        ) end as rank_among_used
    from marked
)
select
    ranked.* exclude (ranked_in),
    case
        when state = 'missing' then 'missing'
        when not is_writable then 'read_only'
        when is_pinned then 'pinned'
        when is_tagged_keep then 'tagged'
        when is_pinned is null then 'pins_unknown'
        when are_tags_unknown then 'tags_unknown'
    end as protection
from ranked
join sources using (source);
