-- Groups headed by a subagent whose parent exists nowhere: no file in the home holds its header.
-- is_conversation: It holds the only copy of something that a person typed, or cannot be read whole and so may.
create view _parentless_subagents as
with heads as (
    select session_key
    from sessions as head
    anti join _known_ids as known on known.source = head.source and known.bare_id = _bare_id(head.parent_id)
    where head.state = 'present' and head.kind = 'subagent' and head.parent_id is not null
),
members as (
    select session_key, source, root_key, is_incomplete, root_key in (select session_key from heads) as is_parentless
    from sessions
    where state = 'present'
),
-- What a subagent copied from its parent is no brief, whoever the log says wrote it.
prompts as (
    select root_key, source, time, text_hash
    from _prompts
    join members using (session_key)
    where is_parentless and (is_human or is_inherited)
),
copies as (
    select source, time, text_hash from _prompts join members using (session_key) where not is_parentless
),
only_copies as (
    select root_key from prompts anti join copies using (source, time, text_hash)
    union
    select root_key from members where is_incomplete
)
select session_key, session_key in (select root_key from only_copies) as is_conversation from heads;
