-- What is wrong inside each session: in its log, or with an attachment that it refers to.
create macro _session_findings() as table
with checks as materialized (from _current_checks())
select
    source, log_status as problem, session_key, concat_ws(': ', path, log_error) as detail,
    _notice('finding.in_file', {
        'path': path, 'fault': coalesce(log_error_notice, json_object('code', 'log.status_' || log_status))
    }) as notice
from sessions
where is_incomplete
union all
select
    sessions.source, checks.kind, session_key, sessions.path || ': ' || why,
    _notice('finding.in_file', {'path': sessions.path, 'fault': why_notice})
from checks join sessions using (session_key)
where checks.kind <> 'newer_host'
    and not (is_incomplete and checks.kind in ('bad_frame', 'bad_line', 'bad_header')) -- the sync has said so already
    and (checks.kind <> 'ends_early' or _is_at_rest(modified_at))
union all
select distinct
    sessions.source,
    case when aside.attachment_id is null then 'missing_attachment' else 'attachment_set_aside' end,
    ref.session_key, ref.attachment_id || ' is not in the store',
    _notice('finding.not_in_store', {'attachment': ref.attachment_id})
from attachment_refs as ref
join sessions using (session_key)
left join set_aside as aside on aside.source = sessions.source and aside.attachment_id = ref.attachment_id
anti join attachments as stored
    on stored.source = sessions.source and stored.attachment_id = ref.attachment_id and stored.kind = ref.kind
union all
select distinct
    sessions.source, 'wrong_media_type', ref.session_key,
    stored.path || ' is ' || checks.media_type || ', but a log calls it ' || ref.media_type,
    _notice('finding.other_type', {'path': stored.path, 'actual': checks.media_type, 'logged': ref.media_type})
from attachment_refs as ref
join sessions using (session_key)
join attachments as stored
    on stored.source = sessions.source and stored.attachment_id = ref.attachment_id and stored.kind = ref.kind
join checks on checks.source = stored.source and checks.path = stored.path
where state = 'present' and ref.kind = 'image' and checks.media_type <> ref.media_type;
