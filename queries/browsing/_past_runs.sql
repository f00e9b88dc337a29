-- One row per command in the journals.
-- actions: What it did, each named once.
-- items: How many things it changed.
-- unfinished: How many of its operations were interrupted.
-- first: Its first operation, which stands for the run in a list.
-- last_position: Orders the runs of one millisecond.
create view _past_runs as
select
    run,
    min(time) as time,
    list(distinct action order by action) as actions,
    count(distinct key) as items,
    sum(bytes)::bigint as bytes,
    count(*) filter (outcome = 'unfinished') as unfinished,
    arg_min({'key': key, 'title': title, 'kind': kind, 'is_gone': is_gone}, position) as first,
    max(position) as last_position
from _past_operations
group by run;
