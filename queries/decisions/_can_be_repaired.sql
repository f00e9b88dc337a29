-- Whether `dshdb repair` is the remedy for this kind of finding.
create macro _can_be_repaired(problem) as problem in (
    'damaged', 'missing_attachment', 'shared_header_frame', 'bad_frame', 'bad_line', 'zero_tail', 'misnumbered',
    'unknown_event', 'source_kind', 'extra_member', 'old_descriptor', 'no_message_id', 'empty_call_id',
    'repeated_call_id', 'unanswered_call', 'lone_surrogate'
);
