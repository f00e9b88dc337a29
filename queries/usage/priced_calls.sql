-- counted_calls with the price in force at each call's time: yours, else the list price.
-- root_key: As in counted_calls.
-- cost: What the call cost. NULL if it is unmetered, or uses a kind of token that has no price.
-- currency: The currency of that cost.
create view priced_calls as
select
    * exclude (lacking, currency, origin, detail, input, output, cache_read, cache_write),
    case when cost is not null then currency end as currency
from _rated_calls;
