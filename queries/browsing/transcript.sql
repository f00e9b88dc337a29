-- A session's blocks in order, unclipped, each tool block with its call and each block with its attachments.
-- `dialogue` leaves only what was asked and answered.
create macro transcript(key, from_position := 0, before := null, dialogue := false) as table
with chosen as (
    select * from blocks
    where session_key = key and position >= from_position and (before is null or position < before::bigint)
        and (not dialogue or position in (from _dialogue_positions(key)))
),
calls as (
    select * from tool_calls
    where session_key = key and parent_call_id is null
        and block_position >= from_position and (before is null or block_position < before::bigint)
),
shown as (
    select
        block_position,
        list(struct_pack(attachment_id, kind, name, media_type, bytes, width, height) order by seq, part) as parts
    from (
        select distinct on (block_position, attachment_id, name) * from attachment_refs
        where session_key = key
        order by seq, part
    )
    group by block_position
)
select
    chosen.position, chosen.kind, chosen.time, chosen.turn, chosen.source_kind, chosen.is_inherited,
    trim(chosen.text, ' ' || chr(9) || chr(10) || chr(13)) as text,
    calls.call_id, calls.name, calls.status, calls.exit_code, calls.arguments,
    trim(calls.result, ' ' || chr(9) || chr(10) || chr(13)) as result,
    coalesce(shown.parts, []) as attachments,
    chosen.is_human
from chosen
left join calls on calls.block_position = chosen.position
left join shown on shown.block_position = chosen.position
order by chosen.position;
