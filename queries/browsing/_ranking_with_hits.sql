-- The ranking, with a snippet for each place of every conversation.
create macro _ranking_with_hits(words, kinds, trashed, inherited, said_since, said_until) as table
with ranked as materialized (from _ranking(words, kinds, trashed, inherited, said_since, said_until, 3)),
wanted as (select rank, terms, unnest(places) as hit, generate_subscripts(places, 1) as place from ranked),
folded as materialized (
    select *, _folded_for(text, list_aggregate(words, 'string_agg', '')) as folded_text
    from _searched_texts(kinds, true, true)
    join wanted on hit.found_in = session_key and hit.position is not distinct from position and hit.seq is not distinct from seq
),
anchored as materialized (select *, _best_term(folded_text, terms) as term from folded),
shown as (
    select rank, list(struct_pack(
        found_in := session_key, "position" := position, kind := kind, "time" := time,
        snippet := _snippet(text, kind, term, instr(folded_text, term), 40)
    ) order by place) as hits
    from anchored
    where term is not null
    group by rank
)
select ranked.* exclude (places), coalesce(hits, []) as hits from ranked left join shown using (rank);
