-- Each block once, across forks, copies and the trash.
create view _counted_blocks as
select * from blocks
anti join _surplus_blocks using (session_key, position)
where not is_inherited or (session_key, position) in (select (session_key, position) from _adopted_blocks(true));
