-- The one ranking of conversations, by BM25 over turns. `words` are folded, and any of their terms may match.
-- `places` names the best `most_hits` texts, the latest good one among them. It holds no text, so that only a page needs snippets.
create macro _ranking(words, kinds, trashed, inherited, said_since, said_until, most_hits) as table
with terms as materialized (from _search_terms(words)),
folded as (
    select * exclude (text), case
        when regexp_full_match(list_aggregate(words, 'string_agg', ''), '\p{Han}+') then text -- these have one form only
        else _folded_for(text, list_aggregate(words, 'string_agg', ''))
    end as folded_text
    from _searched_texts(kinds, trashed, inherited)
    where (said_since is null or time >= said_since::timestamptz) and (said_until is null or time < said_until::timestamptz)
),
counted as materialized (
    select * exclude (folded_text, wanted), [
        -- Counting takes a copy of the text. Tools and reasoning are most of it, and repeat themselves anyway.
        struct_pack(term := sought, times := case
            when kind in ('tool', 'reasoning') then 1
            else (strlen(folded_text) - strlen(replace(folded_text, sought, ''))) // strlen(sought)
        end)
        for sought in wanted if contains(folded_text, sought)
    ] as held
    from folded, (select list(term) as wanted from terms)
),
texts as materialized (
    -- A title is a turn of its own.
    select counted.* replace (case when counted.kind = 'title' then -1 else coalesce(turn, 0) end as turn),
        root_key, sessions.kind = 'subagent' as is_subagent
    from counted
    join sessions using (session_key)
    where trashed or state = 'present'
),
turns as materialized (
    select session_key, turn, sum(size) / greatest(1, avg(sum(size)) over ()) as relative_size, count(*) over () as all_turns
    from texts
    group by session_key, turn
),
matches as materialized (
    select * from (select * exclude (held), unnest(held, recursive := true) from texts) join terms using (term)
),
weights as materialized (
    select term, ln(1 + ((select max(all_turns) from turns) - count(*) + 0.5) / (count(*) + 0.5)) as weight
    from (select distinct term, session_key, turn from matches where is_scored)
    group by term
),
-- People remember their own words and the title best.
frequencies as (
    select root_key, session_key, turn, is_subagent, term, sum(times * case when is_human or turn = -1 then 3 else 1 end) as frequency
    from matches
    group by root_key, session_key, turn, is_subagent, term
),
-- A subagent often repeats its conversation, and nobody has read what it said.
turn_scores as (
    select root_key, turn = -1 and session_key = root_key as is_title, case when is_subagent then 0.5 else 1 end
        * sum(weight * frequency * 2.2 / (frequency + 1.2 * (0.25 + 0.75 * relative_size))) as score
    from frequencies
    join weights using (term)
    join turns using (session_key, turn)
    group by root_key, session_key, turn, is_subagent
),
-- The title and the best turn decide, and the next turn breaks near ties. Rounding hides the order of adding up.
scores as (
    select root_key, round(
        coalesce(max(score) filter (is_title), 0) + coalesce(max(score) filter (not is_title), 0)
            + 0.2 * coalesce((max(score, 2) filter (not is_title))[2], 0),
        6
    ) as score
    from turn_scores
    group by root_key
),
text_scores as materialized (
    select
        root_key, session_key, position, seq, kind, time, is_subagent, count(*) filter (is_word) as word_count,
        round(sum(weight) * case when is_subagent then 0.5 else 1 end, 6) as score
    from matches
    left join weights using (term)
    group by root_key, session_key, position, seq, kind, time, is_subagent
),
totals as (
    select
        root_key, count(distinct term) filter (is_word) = (select count(*) from terms where is_word) as has_all_words,
        count(*) filter (is_word and kind = 'title' and session_key = root_key) as words_in_title,
        count(*) filter (is_word) as matches, list(distinct term order by term) filter (is_scored) as terms
    from matches
    group by root_key
),
-- The conversation's own title is shown anyway.
candidates as (
    select
        root_key, session_key, position, seq, time, score,
        row_number() over best_first as place, score >= first_value(score) over best_first / 3 as is_good
    from text_scores
    where score is not null and (kind <> 'title' or session_key <> root_key)
    window best_first as (
        partition by root_key
        order by score desc, is_subagent, kind not in ('user', 'assistant'), time, session_key, position, seq
    )
),
chosen as (
    select root_key, place, struct_pack(found_in := session_key, "position" := position, seq := seq) as hit
    from (
        select *, row_number() over (
            partition by root_key order by is_good desc, time desc nulls last, seq desc nulls last, place
        ) = 1 as is_latest
        from candidates
    )
    qualify row_number() over (partition by root_key order by place > 1, not is_latest, place) <= most_hits
)
select
    root_key as session_key, title, workspace, last_active_at,
    row_number() over (order by score desc, last_active_at desc nulls last, root_key) as rank,
    score, has_all_words, words_in_title, words_in_one_message, matches, terms, coalesce(places, []) as places
from scores
join totals using (root_key)
join (select root_key, max(word_count) as words_in_one_message from text_scores group by root_key) using (root_key)
left join (select root_key, list(hit order by place) as places from chosen group by root_key) using (root_key)
join session_groups on session_groups.session_key = root_key;
