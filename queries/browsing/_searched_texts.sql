-- The texts that a search looks at, as a person reads them. A tool call is its name, its arguments and its result.
create macro _searched_texts(kinds, trashed, inherited) as table
select
    session_key, position, seq, turn, kind, time, is_human, size,
    case when kind = 'tool' then concat_ws(chr(10), name, _unescaped(arguments), _unescaped(text)) else text end as text
from _logged_texts(kinds, trashed, inherited);
