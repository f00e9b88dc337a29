-- What each workspace holds. `chosen` names a table with some rows of `session_groups`.
create macro _workspace_totals(chosen) as table
select
    workspace_key, max(workspace) as workspace, count(*) as conversations, sum(subagents) as subagents,
    sum(bytes) as bytes, max(modified_at) as modified_at, max(last_active_at) as last_active_at
from query_table(chosen)
group by workspace_key
order by conversations desc, workspace_key;
