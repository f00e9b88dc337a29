-- The blocks of one session that hold some of a search's terms, matched as every search matches them.
create macro _found_in(key, typed, dialogue) as table
with terms as (from _search_terms(_words_of(typed))),
texts as (
    select position, _folded(text) as folded from blocks where session_key = key and kind <> 'tool'
    union all
    select block_position, _folded(concat_ws(chr(10), name, _unescaped(arguments), _unescaped(result)))
    from tool_calls
    where session_key = key and parent_call_id is null
)
select
    position, count(*) as terms_held,
    count(*) filter (is_word) = (select count(*) from terms where is_word) as has_every_word
from texts
join terms on contains(folded, term)
where not dialogue or position in (from _dialogue_positions(key))
group by position
order by position;
