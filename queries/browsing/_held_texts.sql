-- Every text that a session holds, a fork's copies included, with when it was logged.
-- Without the subquery, DuckDB 1.2 loses the last branch when it streams the result.
create macro _held_texts() as table
from (
    select session_key, position, time, text from blocks where text <> ''
    union all
    select session_key, block_position, started_at, arguments from tool_calls where arguments <> ''
)
union all
select session_key, block_position, coalesce(finished_at, started_at), result from tool_calls where result <> '';
