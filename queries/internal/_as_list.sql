-- One text or a list of them, as a list. NULL stays NULL.
create macro _as_list(given) as case
    when json_type(to_json(given)) = 'ARRAY' then from_json(to_json(given), '["varchar"]')
    when given is not null then [given::varchar]
end;
