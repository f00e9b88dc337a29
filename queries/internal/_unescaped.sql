-- JSON with its escapes written out, so that a path has single backslashes. Any other text stays as it is.
create macro _unescaped(logged) as case
    when not (starts_with(logged, '{') or starts_with(logged, '[')) or not contains(logged, '\') then logged
    when not json_valid(logged) then logged
    -- Writing JSON again resolves \u. Meanwhile chr(1), which JSON cannot hold, stands for a backslash.
    else replace(replace(replace(replace(replace(replace(replace(
        case when contains(logged, '\u') then json(logged)::varchar else logged end,
        '\\', chr(1)), '\n', chr(10)), '\r', chr(13)), '\t', chr(9)), '\"', '"'), '\/', '/'), chr(1), '\')
end;
