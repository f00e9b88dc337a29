-- Matches with a snippet, newest conversation first. `found_in` is the session or subagent that matched.
-- Letter case, composed accents, full-width forms and JSON escapes make no difference.
-- `kinds` takes `title` and any block kind; `tool` covers arguments and results.
-- The range [said_since, said_until) is on the time of each hit.
create macro search(
    needle, regex := false, kinds := ['title', 'user', 'assistant'], trashed := false, inherited := false,
    said_since := null, said_until := null
) as table
with folded as (
    select *, _folded_for(text, _folded(needle)) as folded_text
    from _searched_texts(kinds, trashed, inherited, clue := case when regex then '' else _clue_of(_folded(_phrase_of(needle))) end)
    where (said_since is null or time >= said_since::timestamptz) and (said_until is null or time < said_until::timestamptz)
),
-- Unnesting drops the other texts. A filter would be pushed down, and would read and fold each text several times.
matched as (
    select *, unnest(case
        when not regex then case when contains(folded_text, _folded(_phrase_of(needle))) then [_folded(_phrase_of(needle))] end
        when regexp_matches(text, case when regex then needle else '' end, 'i')
            then [regexp_extract(text, case when regex then needle else '' end, 0, 'i')]
        when regexp_matches(folded_text, case when regex then nfc_normalize(needle) else '' end, 'i')
            then [regexp_extract(folded_text, case when regex then nfc_normalize(needle) else '' end, 0, 'i')]
    end) as found
    from folded
),
hits as (
    select *, coalesce(nullif(instr(folded_text, _folded(found)), 0), instr(text, found)) as found_at from matched
),
ordered as (
    select
        grp.session_key, grp.title, hits.session_key as found_in, hits.position, hits.kind, hits.time, found,
        -- A little more than a snippet shows, so that whole texts are not sorted.
        nfc_normalize(text)[greatest(1, found_at - 41):found_at + 280] as near, least(found_at, 42) as found_at
    from hits
    join sessions as member using (session_key)
    join session_groups as grp on grp.session_key = member.root_key
    where trashed or member.state = 'present'
    order by grp.modified_at desc, grp.session_key, found_in <> grp.session_key, found_in, hits.position nulls first
)
-- Snippets are slow. Made after the sorting, only the hits within a caller's limit get one.
select * exclude (found, near, found_at), _snippet(near, kind, found, found_at, 40) as snippet from ordered;
