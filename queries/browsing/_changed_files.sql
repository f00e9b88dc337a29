-- One row for each file, last changed first. `chosen` names a table with some rows of `file_changes`.
create macro _changed_files(chosen) as table
select
    path, count(*) as changes, count(distinct conversation) as conversations, arg_max(workspace, number) as workspace,
    min(time) as first_at, max(time) as last_at
from query_table(chosen)
group by path
order by last_at desc, path;
