-- What a ranked search looks for, given its folded `words`. `is_word` tells those apart from their parts.
-- The parts are pairs of CJK characters, which need no dictionary, and other words without an English ending.
-- A word of several parts scores too, so that a phrase or a path counts most where it stands whole.
create macro _search_terms(words) as table
with asked as (select distinct word from (select unnest(words) as word) where word <> ''),
runs as (
    select word, unnest(regexp_extract_all(
        word, '[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]+|[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]+\pN*|\pN+'
    )) as run
    from asked
),
parts as (
    select
        word, run,
        unnest(case
            when regexp_matches(run, '^[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]')
                then [substr(run, place, 2) for place in range(1, greatest(2, length(run)))]
            else [regexp_replace(run, '^([a-z]{4,}?)(?:ing|ed|ies|es|s)$', '\1')]
        end) as term,
        -- These are found inside most texts, and say nothing about any.
        regexp_full_match(run, '[a-z]|an|the|and|or|of|to|in|on|at|by|for|with|from|as|is|are|was|were|be|do|does|did|it'
            || '|its|we|me|my|our|you|that|this|what|when|where|which|who|why|how|about') as is_filler
    from runs
),
terms as (
    select word as term, true as is_word, word not in (select word from runs where run = word) or regexp_matches(
        word, '^[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]'
    ) as is_scored
    from asked
    union all
    select term, false, true from parts where not is_filler or not exists (from parts where not is_filler)
)
select term, bool_or(is_word) as is_word, bool_or(is_scored) as is_scored from terms group by term;
