-- The words of a search, folded. Spaces and Chinese punctuation separate them, and a phrase in quotation marks is one word.
create macro _words_of(typed) as [
    _folded(trim(regexp_replace(piece, '^["“「『‘''](.+)["”」』’'']$|^(.*[\pL\pN])[?,]$', '\1\2')))
    for piece in regexp_extract_all(
        typed,
        '"[^"]+"|“[^”]+”|「[^」]+」|『[^』]+』|‘[^’]+’|''[^'']+''\B'
            || '|[^\s\x{A0}\x{3000}"“”「」『』，、；。：？！（）《》〈〉【】…—]+'
    )
    if regexp_matches(piece, '[^\s"“”]')
];
