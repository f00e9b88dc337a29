-- What emptying the trash destroys besides conversations, by kind.
create macro _set_aside_totals(of_source := null) as table
select kind, count(*) as count, sum(bytes)::bigint as bytes
from sources, lateral (from _trash_to_empty(in_source := sources.source))
where kind <> 'conversation' and (of_source::varchar is null or source = of_source::varchar)
group by kind order by kind;
