-- The parts of a row of _stepped_calls that lie on no line: its output, and its context if no log shows that.
-- The output bears whatever the call cost beyond its context.
create macro _unplaced_parts(is_placed, purpose, context, output_tokens, context_cost, cost) as [
    {'part': 'output', 'tokens': output_tokens, 'cost': case when output_tokens > 0 or abs(cost - context_cost) > 1e-12 then cost - context_cost else 0 * cost end},
    {
        'part': case when purpose = 'compaction' then 'summary' else 'unknown' end,
        'tokens': case when is_placed then 0 else context end,
        'cost': case when is_placed then 0 * cost when cost is not null then context_cost end
    }
];
