-- As `_folded`, as far as it matters for finding `sought`, a folded constant. Most texts only need lower case, which is far faster.
create macro _folded_for(written, sought) as case
    when strlen(written) = length(written) then lower(written)
    when regexp_matches(written, concat(
        '[\x{300}-\x{36F}\x{1100}-\x{11FF}\x{3099}\x{309A}\x{FF21}-\x{FF3A}ς',
        case when contains(sought, ' ') then '\x{3000}\x{A0}' end,
        list_aggregate([chr(unicode(plain) + 65248) for plain in regexp_extract_all(sought, '[!-~]')], 'string_agg', ''),
        ']'
    )) then _folded(written)
    else lower(written)
end;
