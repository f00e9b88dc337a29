-- cost_parts added up. `calls` and `carried` name tables with the rows of _stepped_calls and _carried_blocks.
create macro _bill_parts(call_table, carried_table) as table
with parts as (
    select currency, part, name, tokens, cost from query_table(carried_table)
    union all by name
    select currency, unnest(_unplaced_parts(number is not null, purpose, context_tokens, output_tokens, context_cost, cost), recursive := true)
    from query_table(call_table)
)
select part, name, currency, round(sum(parts.tokens))::bigint as tokens, sum(parts.cost) as cost
from parts
group by all
having sum(parts.tokens) >= 0.5 or sum(parts.cost) > 1e-12;
