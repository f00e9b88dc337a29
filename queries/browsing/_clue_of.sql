-- A pattern that fits every logged text in which the folded `sought` could be found, and few others.
-- Anything but a letter or a digit may be logged as an escape, or in another form. Nothing is known across lines.
create macro _clue_of(sought) as case
    when contains(sought, chr(10)) then ''
    else regexp_replace(sought, '[^\pL\pN]', '.{1,2}', 'g')
end;
