-- The prices that apply in this connection. List prices are in USD, so they yield to a file that has only other currencies.
create view _price_rules as
with given as (
    select unnest(from_json(coalesce(getvariable('dshdb_prices')::varchar, '[]'), '[{
        "origin": "varchar", "detail": "varchar",
        "priority": "bigint", "model": "varchar", "provider": "varchar", "currency": "varchar", "timezone": "varchar",
        "valid_from": "date", "valid_through": "date", "weekdays": "bigint[]", "from_minute": "bigint", "until_minute": "bigint",
        "least_input": "bigint", "most_input": "bigint",
        "input": "decimal(18, 9)", "output": "decimal(18, 9)", "cache_read": "decimal(18, 9)", "cache_write": "decimal(18, 9)"
    }]'), recursive := true)
),
own as (
    select * from given
    union all
    select * from _prices where origin <> 'list' and getvariable('dshdb_prices') is null
)
select * from own
union all
select * from _prices
where origin = 'list' and (select count(*) = 0 or count(*) filter (currency = 'USD') > 0 from own);
