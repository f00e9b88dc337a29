-- The faults of `findings`, each with its detail as a notice too, and the title of the session that it is about.
create macro _findings() as table
with logs as (
    select
        source, session_key, path, project_dir, is_incomplete, coalesce(title, label) as title,
        header_project_dir, host_fault_kind, host_fault, host_fault_notice
    from (select session_key, header_project_dir, host_fault_kind, host_fault, host_fault_notice from _files where is_log)
    join sessions using (session_key)
    where state = 'present'
),
encodings as (
    select source, min(path) filter (not ends_with(path, '.zstd')) as plain, min(path) filter (ends_with(path, '.zstd')) as zstd
    from _files
    where regexp_matches(path, '^sessions/[^/]+/[^/]+/session(\.v\d+)?\.jsonl(\.zstd)?$')
    group by source
)
select
    source, log_status as problem, session_key as subject, concat_ws(': ', path, log_error) as detail,
    _notice('finding.in_file', {
        'path': path, 'fault': coalesce(log_error_notice, json_object('code', 'log.status_' || log_status))
    }) as notice,
    coalesce(title, label) as title
from sessions
where is_incomplete
union all
select source, kind, path, detail, detail_notice, null from problems
union all
select
    source, 'misplaced', session_key, 'it is in ' || path || ', but its header belongs in ' || header_project_dir,
    _notice('finding.misplaced', {'path': path, 'project': header_project_dir}), title
from logs
where project_dir <> header_project_dir
union all
select
    source, host_fault_kind, session_key, path || ': ' || host_fault,
    _notice('finding.in_file', {'path': path, 'fault': host_fault_notice}), title
from logs
where host_fault is not null and not is_incomplete
union all
select
    source, 'duplicate_id', session_id, 'it is in ' || string_agg(path, ' and ' order by path),
    _notice('finding.duplicated', {'paths': list(path order by path)}), min(title)
from sessions
where state = 'present'
group by source, session_id
having count(*) > 1
union all
select
    source, 'mixed_encodings', 'sessions', 'the home has both plain and zstd logs, such as ' || plain || ' and ' || zstd,
    _notice('finding.mixed', {'plain': plain, 'zstd': zstd}), null
from encodings
where plain is not null and zstd is not null
union all
select distinct
    sessions.source,
    case when aside.attachment_id is null then 'missing_attachment' else 'attachment_set_aside' end,
    ref.session_key, ref.attachment_id || ' is not in the store',
    _notice('finding.not_in_store', {'attachment': ref.attachment_id}), coalesce(sessions.title, sessions.label)
from attachment_refs as ref
join sessions using (session_key)
left join set_aside as aside on aside.source = sessions.source and aside.attachment_id = ref.attachment_id
anti join attachments as stored
    on stored.source = sessions.source and stored.attachment_id = ref.attachment_id and stored.kind = ref.kind
union all
select source, 'unsearchable', path, why, why_notice, null
from _open_gaps()
where not is_deferred
    and (source, path) not in (select (source, path) from problems)
    and (source, path) not in (select (source, path) from _files where log_status not in ('ok', 'torn'));
