-- Each price that applied to metered calls in [since, until), and each model that had none.
create macro _prices_in_use(since := null, until := null, in_source := null) as table
select
    model, provider, currency,
    input::double as input, output::double as output, cache_read::double as cache_read, cache_write::double as cache_write,
    count(*) as calls,
    count(*) filter (cost is null) as unpriced_calls,
    sum(cost)::double as cost,
    min(time) as first_at,
    max(time) as last_at,
    origin,
    detail,
    nullif(array_to_string(list_sort(list_distinct(flatten(list(distinct string_split(lacking, ', '))))), ', '), '')
        as lacking
from _rated_calls
where total_tokens is not null
    and (since is null or time >= since::timestamptz) and (until is null or time < until::timestamptz)
    and (in_source is null or source = in_source::varchar)
group by all
order by model, provider, first_at;
