-- The working directories of the main home's conversations.
create macro _working_directories() as table
select cwd, count(*) as conversations from sessions
where source = 'local' and state = 'present' and kind <> 'subagent' and cwd is not null
group by cwd order by cwd;
