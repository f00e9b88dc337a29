-- Every model call ever made, once: trashed and purged sessions count, and a copied session's calls are not repeated.
-- root_key: The head of the calling session's group; `purged:` and its id once purged.
create view counted_calls as
with holders as (
    select
        member.session_key as holder, coalesce(member.logged_id, member.session_id) as session_id, member.created_at,
        member.source, member.root_key, head.workspace_key, head.workspace,
        case when member.state = 'present' and member.session_id = member.logged_id then 0 else 1 end as staleness
    from sessions as member
    join sessions as head on head.session_key = member.root_key
    union all
    select distinct op || session_id, session_id, created_at, source, 'purged:' || root_id, workspace_key, workspace, 2
    from purged_calls
),
copies as (select *, count(*) over (partition by session_id, created_at) > 1 as is_copied from holders),
calls as not materialized (
    select * from (
        select session_key as holder, time, turn, step, purpose, provider, model, columns('_tokens$') from model_calls
        union all
        select op || session_id, time, turn, step, purpose, provider, model, columns('_tokens$') from purged_calls
    )
    join copies using (holder)
),
-- Copies can diverge, and migration renumbers seq, so calls are matched by when and where they were made.
copied as (
    select *, row_number() over (partition by holder, time, turn, step, purpose order by total_tokens) as repeat
    from calls
    where is_copied
),
counted as (
    select * from calls where not is_copied
    union all
    select * exclude (repeat) from copied
    qualify row_number() over (
        partition by session_id, created_at, time, turn, step, purpose, repeat
        order by staleness, source <> 'local', holder
    ) = 1
)
select
    source, session_id, root_key, workspace_key, workspace, time, turn, step, purpose, provider, model,
    input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, total_tokens
from counted;
