-- What is wrong in a home, as far as the catalog can tell. `dshdb doctor` also checks each attachment's hash.
-- problem: The kind of fault.
-- subject: The session or file.
-- remedy: What to do about it.
create view findings as
with found as (
    select source, log_status as problem, session_key as subject, concat_ws(': ', path, log_error) as detail
    from sessions
    where is_incomplete
    union all
    select source, kind, path, detail from problems
    union all
    select source, 'misplaced', session_key, 'it is in ' || path || ', but its header belongs in ' || header_project_dir
    from (select session_key, header_project_dir from _files where is_log)
    join sessions using (session_key)
    where state = 'present' and project_dir <> header_project_dir
    union all
    select
        source, split_part(host_fault, ': ', 1), session_key, path || host_fault[instr(host_fault, ': '):]
    from (select session_key, host_fault from _files where host_fault is not null)
    join sessions using (session_key)
    where state = 'present' and not is_incomplete
    union all
    select source, 'duplicate_id', session_id, 'it is in ' || string_agg(path, ' and ' order by path)
    from sessions where state = 'present' group by source, session_id having count(*) > 1
    union all
    select source, 'mixed_encodings', 'sessions', 'the home has both plain and zstd logs, such as '
        || min(path) filter (not ends_with(path, '.zstd')) || ' and ' || min(path) filter (ends_with(path, '.zstd'))
    from _files
    where regexp_matches(path, '^sessions/[^/]+/[^/]+/session(\.v\d+)?\.jsonl(\.zstd)?$')
    group by source having count(distinct ends_with(path, '.zstd')) > 1
    union all
    select distinct
        sessions.source,
        case when aside.attachment_id is null then 'missing_attachment' else 'attachment_set_aside' end,
        ref.session_key, ref.attachment_id || ' is not in the store'
    from attachment_refs as ref
    join sessions using (session_key)
    left join set_aside as aside on aside.source = sessions.source and aside.attachment_id = ref.attachment_id
    anti join attachments as stored
        on stored.source = sessions.source and stored.attachment_id = ref.attachment_id and stored.kind = ref.kind
    union all
    select source, 'unsearchable', path, why
    from _open_gaps()
    where not is_deferred
        and (source, path) not in (select (source, path) from problems)
        and (source, path) not in (select (source, path) from _files where log_status not in ('ok', 'torn'))
),
remedies (problem, remedy) as (values
    ('over_limit', 'Run `dshdb sync --no-limits`.'),
    ('damaged', 'Restore the log from a backup, or run `dshdb delete KEY`. A header at odds with its name breaks the host''s list.'),
    ('unsupported', 'Upgrade dshdb.'),
    ('unreadable', 'Check its permissions, restore it from a backup, or run `dshdb delete KEY`.'),
    ('misnumbered', 'The host cannot open it. Restore the log from a backup, or save the text with `dshdb show KEY --all`.'),
    ('shared_header_frame', 'The host cannot open it. Restore the log from a backup, or pack its first line as a frame of its own.'),
    ('unknown_event', 'DSH 0.2.1rc2 cannot open it. Use the DSH that wrote it, or save the text with `dshdb show KEY --all`.'),
    ('misplaced', 'This breaks the host''s session list. Move the directory to where its header belongs.'),
    ('duplicate_id', 'This breaks the host''s session list. Move one copy out of sessions/.'),
    ('stray_log', 'This breaks the host''s session list. Move the file out of sessions/.'),
    ('mixed_encodings', 'The host refuses such a home. Move the logs of one encoding out of sessions/.'),
    ('missing_attachment', 'The session''s next turn can fail. Attach the same bytes again in any session, or restore the object.'),
    ('attachment_set_aside', 'Run `dshdb recover` to put it back.'),
    ('unsearchable', 'It blocks cleanup. Repair it, move it out of the home, or run `dshdb vouch add PATH` if it holds no conversation.'),
    ('unlisted', 'Check its permissions and its name.'),
    ('linked', 'The host skips linked directories. Replace the link with the directory itself.'),
    ('no_sessions', 'Check that --home names a DSH home.'),
    ('no_logs', 'Mount its disk. If those sessions are gone for good, run `dshdb gc residue --vouch sessions`.'),
    ('abandoned', 'Move what you want to keep back into its project directory under its own name, and remove the rest.'),
    ('unreachable', 'Mount it, or run `dshdb sources remove`.'),
    ('segments', 'dshdb cannot read the SQLite backend, and changes nothing in this home.'),
    ('bad_index', 'The host will not start. Repair the file while it is stopped.'),
    ('bad_tags', 'Repair the file, or rename it, and the tags are taken from the journal.'),
    ('bad_journal', 'Upgrade dshdb if a newer one wrote the journal. Otherwise restore it from a backup, or rename it.'),
    ('unfinished', 'Run `dshdb recover`.')
)
select source, problem, subject, detail, remedy
from found
left join remedies using (problem);
