-- One row per group, trashed ones too, with what its members did. A fork's copies are left out.
-- prompts: Messages that a person typed.
-- tool_calls: Tool calls, nested ones too.
-- model_calls: Model calls.
create view conversations as
with activity as (
    select session_key, count(*) as prompts from _prompts where is_human and not is_inherited group by session_key
    union all by name
    select session_key, count(*) as tool_calls from tool_calls where not is_inherited group by session_key
    union all by name
    select session_key, count(*) as model_calls, sum(total_tokens) as total_tokens from model_calls group by session_key
),
rolled_up as (
    select root_key as session_key, sum(columns('^(prompts|tool_calls|model_calls|total_tokens)$'))
    from activity
    join sessions using (session_key)
    group by root_key
)
select
    session_groups.* exclude (is_understood),
    coalesce(prompts, 0)::bigint as prompts,
    coalesce(tool_calls, 0)::bigint as tool_calls,
    coalesce(model_calls, 0)::bigint as model_calls,
    total_tokens::bigint as total_tokens
from session_groups
left join rolled_up using (session_key);
