-- The faults of `findings`, each with its detail as a notice too.
-- For one that is about a session, it gives its title, and the key and title of the conversation that it belongs to.
create macro _findings() as table
with logs as (
    select member.source, session_key, root_key, member.path, project_dir, state, kind, header_project_dir,
        coalesce(log.title, member.title, member.label) as title -- a damaged log's title is in _files alone
    from sessions as member
    left join (from _files where is_log) as log using (session_key)
),
encodings as (
    select source, min(path) filter (not ends_with(path, '.zstd')) as plain, min(path) filter (ends_with(path, '.zstd')) as zstd
    from _files
    where regexp_matches(path, '^sessions/[^/]+/[^/]+/session(\.v\d+)?\.jsonl(\.zstd)?$')
    group by source
),
found (source, problem, subject, detail, notice, session_key) as (
    select source, problem, session_key, detail, notice, session_key from _session_findings()
    union all
    select source, kind, path, detail, detail_notice, null from problems
    union all
    select
        source, 'misplaced', session_key, 'it is in ' || path || ', but its header belongs in ' || header_project_dir,
        _notice('finding.misplaced', {'path': path, 'project': header_project_dir}), session_key
    from logs
    where state = 'present' and project_dir <> header_project_dir
    union all
    select
        source, 'duplicate_id', session_id, 'it is in ' || string_agg(path, ' and ' order by path),
        _notice('finding.duplicated', {'paths': list(path order by path)}), min(session_key)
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
    select source, checks.kind, attachment_id, why, why_notice, null
    from _current_checks() as checks join attachments using (source, path)
    where checks.kind is not null
    union all
    select source, 'unsearchable', path, why, why_notice, null
    from _open_gaps()
    where not is_deferred
        and (source, path) not in (select (source, path) from problems)
        and (source, path) not in (select (source, path) from _files where log_status not in ('ok', 'torn'))
)
select
    found.source, problem, subject, detail, notice, own.title, own.root_key, head.title as root_title,
    head.kind = 'subagent' as is_orphan
from found
left join logs as own using (session_key)
left join logs as head on head.session_key = own.root_key;
