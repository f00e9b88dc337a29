-- One row per call that read, wrote or edited a file.
-- operation: `read`, `write` or `edit`.
-- file_path: The file: the host's resolved path where logged, else as the model named it.
create view file_activity as
select
    session_key, block_position, started_at,
    case when name = 'read_image' then 'read' else name end as operation,
    coalesce(meta ->> 'path', args ->> 'file_path') as file_path,
    status
from tool_calls
where name in ('read', 'read_image', 'write', 'edit') and not is_inherited;
