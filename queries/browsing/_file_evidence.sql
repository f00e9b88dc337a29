-- All that the logs say of one file, in order: its changes, its readings, and shell commands that may have changed it.
create macro _file_evidence(file) as table
select operation, name, time, session_key, seq, source, named_path, args, patch, meta, is_new
from _file_calls()
where file_key = _directory_key(file)
union all by name
select 'shell' as operation, started_at as time, session_key, seq
from tool_calls
where name in ('bash', 'pwsh') and not is_inherited
    and contains(lower(args ->> 'command'), lower(regexp_extract(file, '[^\\/]*$')))
    and regexp_matches(
        args ->> 'command',
        '(?i)\b(mv|cp|rm|tee|patch|truncate|checkout|restore|format|fmt|black|(set|add|clear)-content|out-file|(move|copy|remove|rename)-item)\b'
            || '|\b(sed|perl) +-\w*i|--(write|fix|in-place)\b|write_?(all)?_?(text|file|lines|bytes)|[^-=2]>>? *[^&> ]'
    )
order by time, session_key, seq, operation;
