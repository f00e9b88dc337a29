-- What is wrong in a home. dshdb checks the logs before it answers; another client sees what was last checked.
-- problem: The kind of fault.
-- subject: The session or file.
-- remedy: What to do about it.
create view findings as
with remedies (problem, remedy) as (values
    ('over_limit', 'Run `dshdb sync --no-limits`.'),
    ('damaged', 'Restore the log from a backup, or run `dshdb repair --all`.'),
    ('unsupported', 'Upgrade dshdb.'),
    ('unreadable', 'Check its permissions, restore it from a backup, or run `dshdb delete KEY`.'),
    ('misnumbered', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('shared_header_frame', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('unknown_event', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('misplaced', 'This breaks the host''s session list. Move the directory to where its header belongs.'),
    ('duplicate_id', 'This breaks the host''s session list. Move one copy out of sessions/.'),
    ('stray_log', 'This breaks the host''s session list. Move the file out of sessions/.'),
    ('mixed_encodings', 'The host refuses such a home. Move the logs of one encoding out of sessions/.'),
    ('missing_attachment', 'The next turn can fail. Attach the same bytes again in any session, or for a picture run `dshdb repair --all`.'),
    ('attachment_set_aside', 'Run `dshdb recover` to put it back.'),
    ('unsearchable', 'It blocks cleanup. Repair it, move it out of the home, or run `dshdb vouch add PATH` if it holds no conversation.'),
    ('unlisted', 'Check its permissions and its name.'),
    ('linked', 'The host skips linked directories. Replace the link with the directory itself.'),
    ('no_sessions', 'Check that this is a DSH home.'),
    ('no_logs', 'Mount its disk. If those sessions are gone for good, run `dshdb gc residue --vouch sessions`.'),
    ('abandoned', 'Move what you want to keep back into its project directory under its own name, and remove the rest.'),
    ('unreachable', 'Mount it, or run `dshdb sources remove`.'),
    ('segments', 'dshdb cannot read the SQLite backend, and changes nothing in this home.'),
    ('bad_index', 'The host will not start. Repair the file while it is stopped.'),
    ('bad_tags', 'Repair the file, or rename it, and the tags are taken from the journal.'),
    ('bad_side_calls', 'Upgrade dshdb if a newer one wrote the records. Otherwise remove the damaged lines, or check the permissions.'),
    ('bad_journal', 'Upgrade dshdb if a newer one wrote the journal. Otherwise restore it from a backup, or rename it.'),
    ('unfinished', 'Run `dshdb recover`.'),
    ('corrupt_attachment', 'Restore the object from a backup, or remove it and attach the original again.'),
    ('wrong_media_type', 'The next turn of a session that shows it fails. Continue from a fork made before the picture.'),
    ('bad_frame', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('bad_line', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('bad_header', 'DSH cannot open such a log. Restore it from a backup, or save the text with `dshdb show KEY --all`.'),
    ('zero_tail', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('ends_early', 'DSH goes on from the last whole event. Only a backup has what is missing.'),
    ('source_kind', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('extra_member', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('old_descriptor', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('no_message_id', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('empty_call_id', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('repeated_call_id', 'The next turn can fail. Run `dshdb repair --all`.'),
    ('unanswered_call', 'DSH cannot open such a log. Run `dshdb repair --all`.'),
    ('lone_surrogate', 'The next turn can fail. Run `dshdb repair --all`.'),
    ('bad_event', 'DSH cannot open such a log. Restore it from a backup, or save the text with `dshdb show KEY --all`.'),
    ('out_of_order', 'DSH cannot open such a log. Restore it from a backup, or save the text with `dshdb show KEY --all`.'),
    ('bad_reference', 'DSH cannot open such a log. Restore it from a backup, or save the text with `dshdb show KEY --all`.')
)
select source, problem, subject, detail, remedy
from _findings()
left join remedies using (problem);
