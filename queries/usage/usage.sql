-- Tokens and cost by `day`, `week`, `month`, `model`, `workspace` or `session`, for calls in [since, until).
-- `and_by` lists further groupings. Subagents are rolled up, and a week is named by its Monday.
-- `cost` sums the priced calls if they share a currency; `costs` has every currency's sum.
create macro usage(grain := 'day', since := null, until := null, in_source := null, and_by := []) as table
select * exclude (list_price, own_prices, unpriced) from _usage_rows(grain, since, until, in_source, and_by);
