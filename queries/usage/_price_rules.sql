-- The prices that apply in this connection. While the user's file is bad, none does.
create view _price_rules as
with given as (
    select unnest(from_json(coalesce(getvariable('dshdb_prices')::varchar, '[]'), '[{
        "origin": "varchar", "detail": "varchar",
        "priority": "bigint", "model": "varchar", "provider": "varchar", "currency": "varchar", "timezone": "varchar",
        "valid_from": "date", "valid_through": "date", "weekdays": "bigint[]", "from_minute": "bigint", "until_minute": "bigint",
        "least_input": "bigint", "most_input": "bigint",
        "input": "decimal(18, 9)", "output": "decimal(18, 9)", "cache_read": "decimal(18, 9)", "cache_write": "decimal(18, 9)",
        "request": "decimal(18, 9)", "except_days": "date[]"
    }]'), recursive := true)
),
own as (
    select * from given
    union all
    select * from _prices where origin <> 'list' and getvariable('dshdb_prices') is null
)
select * from own
union all
select * from _prices where origin = 'list' and not exists (from own where origin = 'bad file');
