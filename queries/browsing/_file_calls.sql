-- Each call that read or changed a file and succeeded, once for each file. `file_key` is the same for all its spellings.
create macro _file_calls() as table
with called as (
    select * from (select *, block_position as position from tool_calls)
    anti join _surplus_blocks using (session_key, position)
    where status = 'ok' and name in ('read', 'write', 'edit', 'str_replace_editor', 'apply_patch')
        and (not is_inherited or (session_key, position) in (select (session_key, position) from _adopted_blocks(true)))
),
patched as (
    select *, coalesce(args ->> 'input', args ->> 'patch', arguments) as patch
    from called
    where name = 'apply_patch'
),
named as (
    select
        *, coalesce(args ->> 'file_path', args ->> 'path') as named_path,
        case when name <> 'str_replace_editor' then name else case args ->> 'command'
            when 'create' then 'write' when 'view' then 'read' else 'edit'
        end end as operation
    from called
    where name <> 'apply_patch'
    union all by name
    select
        * exclude (header), trim(regexp_extract(header, ': (.*)', 1)) as named_path,
        case header[5] when 'A' then 'write' when 'D' then 'delete' else 'edit' end as operation
    from (select *, unnest(regexp_extract_all(patch, '(?m)^\*\*\* (?:Add|Update|Delete) File: [^\r\n]+')) as header from patched)
),
joined as (
    select
        named.*, member.root_key, member.source, member.state,
        case
            when regexp_matches(named_path, '^([A-Za-z]:|[\\/~])') or member.cwd is null then named_path
            else member.cwd || '/' || named_path
        end as whole,
        regexp_matches(whole, '^([A-Za-z]:|\\)') as is_windows
    from named
    join sessions as member using (session_key)
    where named_path <> ''
),
resolved as (
    select *, _step_back(_step_back(_step_back(_step_back(
        regexp_replace(case when is_windows then replace(whole, '\', '/') else whole end, '(.)/(\.?/)+', '\1/', 'g')
    )))) as slashed
    from joined
)
select
    _directory_key(slashed) as file_key,
    case when is_windows then replace(slashed, '/', '\') else slashed end as path,
    operation, name, started_at as time, root_key, session_key, seq, turn, position, source, state,
    named_path, args, patch, meta, contains(result, 'Created file') or contains(result, 'New file created') as is_new
from resolved;
