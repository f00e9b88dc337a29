-- A piece of Markdown without its marks. The piece may begin or end between two that belong together.
create macro _without_markdown(piece) as regexp_replace(regexp_replace(regexp_replace(
    piece,
    '(?m)^ *(?:```\w*|#{1,6} |> |[-*+] |[-|: ]{3,}$|\|)|\| *$|\*\*|~~|`', '', 'g'),
    '!?\[([^\]]*)\]\([^)\s]*(?:\)|$)', '\1', 'g'),
    '\B\*([^*\s][^*]*)\*\B|\b_([^_\s][^_]*)_\b', '\1\2', 'g');
