-- Each tool call once, nested ones too, across forks, copies and the trash.
-- position: Its block in its session.
-- duration_ms: Milliseconds until its result was logged, less the wait for approval.
create view _counted_tool_calls as
select * from (
    select
        *, block_position as position,
        epoch_ms(finished_at) - epoch_ms(started_at) - coalesce(approval_wait_ms, 0) as duration_ms
    from tool_calls
)
anti join _surplus_blocks using (session_key, position)
where not is_inherited or (session_key, position) in (select (session_key, position) from _adopted_blocks(true));
