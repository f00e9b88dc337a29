-- Of the terms in a folded text, the one whose first place shows the most of the others.
create macro _best_term(folded_text, terms) as list_max([
    struct_pack(
        shown := list_sum([
            strlen(other) for other in terms
            if contains(substr(folded_text, greatest(1, instr(folded_text, anchor) - 40), length(anchor) + 120), other)
        ]),
        earliness := -instr(folded_text, anchor),
        term := anchor
    )
    for anchor in terms if contains(folded_text, anchor)
]).term;
