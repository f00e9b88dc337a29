-- What was spent in the present `day`, `week` (from Monday) or `month`, and where that leads at the same pace.
-- `in_workspaces` lists workspaces by key or by title. One row for each currency, and one for the calls without a price.
create macro _budget_spending(per, in_workspaces := null) as table
with period as (
    select date_trunc(per, now()) as starts_at, starts_at + ('1 ' || per)::interval as ends_at
)
select
    starts_at, ends_at, currency, coalesce(sum(cost), 0)::double as spent,
    count(*) filter (total_tokens is not null and cost is null) as unpriced_calls,
    spent * (epoch(ends_at) - epoch(starts_at)) / greatest(epoch(now()) - epoch(starts_at), 3600) as heading_for
from period
left join priced_calls
    on time >= starts_at and time < ends_at
    and (in_workspaces is null or list_has_any(in_workspaces::varchar[], [workspace_key, workspace]))
group by starts_at, ends_at, currency
order by currency;
