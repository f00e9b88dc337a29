-- What is wrong in a home, as far as the catalog can tell. `dshdb doctor` also checks each attachment's hash.
-- problem: The kind of fault.
-- subject: The session or file.
-- remedy: What to do about it.
create view findings as
with remedies (problem, remedy) as (values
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
    ('no_sessions', 'Check that this is a DSH home.'),
    ('no_logs', 'Mount its disk. If those sessions are gone for good, run `dshdb gc residue --vouch sessions`.'),
    ('abandoned', 'Move what you want to keep back into its project directory under its own name, and remove the rest.'),
    ('unreachable', 'Mount it, or run `dshdb sources remove`.'),
    ('segments', 'dshdb cannot read the SQLite backend, and changes nothing in this home.'),
    ('bad_index', 'The host will not start. Repair the file while it is stopped.'),
    ('bad_tags', 'Repair the file, or rename it, and the tags are taken from the journal.'),
    ('bad_side_calls', 'Upgrade dshdb if a newer one wrote the records. Otherwise remove the damaged lines, or check the permissions.'),
    ('bad_journal', 'Upgrade dshdb if a newer one wrote the journal. Otherwise restore it from a backup, or rename it.'),
    ('unfinished', 'Run `dshdb recover`.')
)
select source, problem, subject, detail, remedy
from _findings()
left join remedies using (problem);
