-- The one snippet: `reach` characters before what was found, and twice as many after, on one line.
-- `found_at` counts in the composed text. Markdown's marks stay in a tool's text, and where they were searched for.
create macro _snippet(written, block_kind, found, found_at, reach) as concat(
    case when found_at > reach + 1 then '…' end,
    [
        trim(regexp_replace(case
            when block_kind <> 'tool' and contains(_folded(_without_markdown(piece)), _folded(found))
                then _without_markdown(piece)
            else piece
        end, '\s+', ' ', 'g'))
        for piece in [nfc_normalize(written)[greatest(1, found_at - reach):found_at + least(length(found), 200) + 2 * reach - 1]]
    ][1],
    case when found_at + least(length(found), 200) + 2 * reach - 1 < length(written) then '…' end
);
