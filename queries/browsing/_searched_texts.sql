-- The texts that a search looks at, as a person reads them. A tool call is its name, its arguments and its result.
-- Unescaping and folding are slow, so a text that does not fit `clue`, made by `_clue_of`, is given as NULL.
create macro _searched_texts(kinds, trashed, inherited, clue := '') as table
select
    session_key, position, seq, turn, kind, time, is_human, size,
    case
        when not _may_hold(text, clue) and not _may_hold(arguments, clue) and not _may_hold(name, clue) then null
        when kind = 'tool' then concat_ws(chr(10), name, _unescaped(arguments), _unescaped(text))
        else text
    end as text
from _logged_texts(kinds, trashed, inherited);
