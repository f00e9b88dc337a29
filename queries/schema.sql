-- The comment above a table and the one after each column become their COMMENTs.
-- Tables whose name starts with an underscore are private.

-- One row per session: present, trashed, or listed in the index without a directory.
create table sessions (
    session_key varchar, -- The session id; `source:id` in another home; `trash:entry` once trashed.
    source varchar, -- The home: `local`, or a name given to `sources add`.
    session_id varchar, -- The host's id for the session.
    state varchar, -- `present`, `trashed` or `missing`.
    kind varchar, -- `root`, `fork` or `subagent`.
    parent_id varchar, -- The id of the session this was forked from or delegated by.
    parent_key varchar, -- The key of that session, which may no longer exist.
    root_key varchar, -- The head of this session's group. A fork heads its own.
    depth bigint, -- Delegation depth: 0 unless a subagent.
    label varchar, -- A subagent's task label.
    cwd varchar, -- The directory the session started in.
    workspace varchar, -- The workspace's title, else the working directory. An orphaned subagent has that of its directory.
    workspace_key varchar, -- The workspace's id, else `disk:` and the project directory.
    title varchar, -- The last title, a user's before any automatic one. The id if the log is incomplete.
    title_source varchar, -- `user`, `provider` or `fallback`.
    created_at timestamptz, -- When the session was created.
    last_event_at timestamptz, -- The greatest event time.
    modified_at timestamptz, -- The newest file time, lock files aside. NULL if unknown.
    trashed_at timestamptz, -- When it went to the trash.
    bytes bigint, -- Size on disk.
    superseded_bytes bigint, -- The part of that size in older log generations.
    files bigint, -- Number of files.
    path varchar, -- The directory, relative to its home.
    project_dir varchar, -- The project directory it is in, or was trashed from.
    revision varchar, -- Changes whenever a file changes, lock files aside.
    is_pinned boolean, -- Pinned in the host. NULL if the index or journal cannot be read.
    is_archived boolean, -- Archived in the host. NULL if the index or journal cannot be read.
    is_compressed boolean, -- Packed by dsh-chat-prune.
    has_logged_schedule boolean, -- Its log holds a schedule that is still active, as older hosts keep them. NULL if unread.
    format_version bigint, -- The format of the log that was read.
    log_status varchar, -- `ok`, `torn`, or incomplete: `damaged`, `over_limit`, `unsupported`, `unreadable`.
    log_error varchar, -- Why the log is incomplete.
    is_incomplete boolean, -- Some or all of its rows are lacking.
    last_active_at timestamptz, -- Its own last turn or message, else its creation. NULL if the log has not been read.
    logged_id varchar, -- The id in its header. In a sync tool's copy of a directory, it differs from session_id.
    log_error_notice json -- The code and parameters of log_error.
);

-- One row per title event.
create table titles (
    session_key varchar, -- The session.
    seq bigint, -- The event's number in the log. It can repeat, and migration renumbers it.
    time timestamptz, -- When it was logged.
    title varchar, -- The title, with whitespace collapsed, up to 100 code points.
    title_source varchar, -- `user`, `provider` or `fallback`.
    is_inherited boolean not null, -- A fork's copy of its source's history.
    is_provisional boolean not null -- Still open, or from a torn tail: it may change as the log grows.
);

-- One row per block of a conversation.
create table blocks (
    session_key varchar, -- The session.
    position bigint, -- The block's place in its session, from 0.
    seq bigint, -- The event's number in the log.
    time timestamptz, -- When it was logged.
    turn bigint, -- The turn, from 1.
    step bigint, -- The step within the turn, from 1.
    kind varchar, -- `user`, `injection`, `assistant`, `reasoning`, `system`, `compaction` or `tool`.
    source_kind varchar, -- Who produced a `user` or `injection` block.
    text varchar using compression zstd, -- The whole text. NULL for a tool block: see tool_calls.
    is_human boolean not null, -- Typed by a person: in DSH, in a chat app, to a subagent or in answer to a question. A subagent's brief is not.
    is_inherited boolean not null, -- A fork's copy of its source's history.
    is_provisional boolean not null, -- From a torn tail: it may change as the log grows.
    is_replaced boolean not null, -- Rewound or compacted, so that the model no longer sees it. Never a system prompt.
    text_bytes bigint -- About how long the text is. Quicker than measuring it.
);

-- One row per tool call, nested ones too.
create table tool_calls (
    session_key varchar, -- The session.
    block_position bigint, -- Its tool block. A nested call shares the block of the outermost call.
    seq bigint, -- The number of the event that made the call.
    turn bigint, -- The turn, from 1.
    step bigint, -- The step within the turn, from 1.
    call_id varchar, -- The provider's id for the call, which can repeat.
    parent_call_id varchar, -- For a nested call, the call that made it.
    name varchar, -- The tool.
    arguments varchar using compression zstd, -- The arguments as logged.
    has_json_arguments boolean not null, -- Whether they are valid JSON.
    result varchar using compression zstd, -- The whole output, as it was before any pruning.
    meta json using compression zstd, -- The tool's structured details.
    status varchar, -- `ok`, `error` or `unfinished`. A non-zero exit is still `ok`.
    error_code varchar, -- The host's code for the failure.
    exit_code bigint, -- A shell command's exit status. NULL if it was killed or left running.
    started_at timestamptz, -- When it was called.
    finished_at timestamptz, -- When its result was logged.
    is_inherited boolean not null, -- A fork's copy of its source's history.
    is_provisional boolean not null, -- Still open, or from a torn tail: it may change as the log grows.
    approval_wait_ms bigint, -- How long it waited for a person to approve it. NULL if no approval was decided.
    text_bytes bigint, -- About how long the arguments and the output are together.
    args json as (case when has_json_arguments then try_cast(arguments as json) end) -- The arguments as JSON; NULL if invalid.
);

-- One row per model call that a session itself made, never a fork's copy. Without logged usage, tokens are NULL.
create table model_calls (
    session_key varchar, -- The session.
    seq bigint, -- The number of the event that recorded the call.
    time timestamptz, -- When that event was logged.
    turn bigint, -- The turn, from 1.
    step bigint, -- The step within the turn, from 1.
    purpose varchar, -- `chat`, `attempt` (it gave no message), `compaction`, `title` or `search`.
    provider varchar, -- The provider.
    model varchar, -- The model.
    input_tokens bigint, -- Input tokens that were not cached.
    output_tokens bigint, -- Output tokens, reasoning included.
    cache_read_tokens bigint, -- Input tokens read from the cache.
    cache_write_tokens bigint, -- Input tokens written to the cache.
    reasoning_tokens bigint, -- The part of the output spent on reasoning, where reported.
    total_tokens bigint, -- Input, output, cache read and cache write together.
    started_at timestamptz, -- When its step, retry or compaction began.
    first_token_at timestamptz, -- When the first piece of the answer came.
    finish_reason varchar, -- Why the model stopped.
    error_code varchar, -- The host's code for the failure.
    context_window bigint, -- The model's context size in tokens.
    is_provisional boolean not null, -- Still open, or from a torn tail: it may change as the log grows.
    served_model varchar -- The model that the provider says it answered with. NULL if the log does not say.
);

-- One row per turn.
create table turns (
    session_key varchar, -- The session.
    turn bigint, -- The turn, from 1.
    started_at timestamptz, -- When it began.
    ended_at timestamptz, -- When it ended. NULL while open.
    end_reason varchar, -- `completed`, `aborted`, `error`, `max-tokens`, `blocked`, `interrupted` or `forked`.
    error_code varchar, -- The host's code for the failure.
    is_inherited boolean not null, -- A fork's copy of its source's history.
    is_provisional boolean not null -- Still open, or from a torn tail: it may change as the log grows.
);

-- One row per attachment part in a log, queued messages included.
create table attachment_refs (
    session_key varchar, -- The session.
    block_position bigint, -- The block that shows it. NULL outside a block.
    seq bigint, -- The event's number in the log.
    attachment_id varchar, -- `sha256:` and the digest.
    kind varchar, -- `image` or `file`.
    name varchar, -- The file name it was given.
    media_type varchar, -- An image's media type.
    bytes bigint, -- Its size.
    width bigint, -- An image's width in pixels.
    height bigint, -- An image's height in pixels.
    is_inherited boolean not null, -- A fork's copy of its source's history.
    is_provisional boolean not null, -- From a torn tail: it may change as the log grows.
    part bigint -- Its place among the attachments of its message, from 0.
);

-- One row per event, streaming chunks aside.
create table events (
    session_key varchar, -- The session.
    position bigint, -- The event's place in its session, from 0.
    seq bigint, -- The event's number in the log. It can repeat, and migration renumbers it.
    time timestamptz, -- When it was logged.
    type varchar, -- The event type as logged.
    is_inherited boolean not null, -- A fork's copy of its source's history.
    data json using compression zstd, -- The payload, without tool schemas. NULL for messages, tool calls and results.
    is_provisional boolean not null, -- From a torn tail: it may change as the log grows.
    is_repeat boolean not null -- Written to the log a second time. It has no data here, and no row in other tables.
);

-- One row per object in an attachment store.
create table attachments (
    source varchar, -- The home.
    attachment_id varchar, -- `sha256:` and the digest.
    kind varchar, -- `image` or `file`. One digest can be both.
    bytes bigint, -- Size on disk, hard links counted once.
    changed_at timestamptz, -- The later of its modification and status-change times.
    path varchar -- Where its bytes are, relative to the home.
);

-- One row per attachment that dshdb set aside. It returns if anything refers to it before `trash empty`.
create table set_aside (
    source varchar, -- The home.
    attachment_id varchar, -- `sha256:` and the digest.
    kind varchar, -- `image` or `file`.
    bytes bigint, -- Size on disk, hard links counted once.
    changed_at timestamptz, -- When it was set aside.
    ignored_holders varchar[] -- The sessions and files named by --ignore-mentions at the time.
);

-- One row per digest found in a file that can keep an attachment alive.
create table digest_mentions (
    source varchar, -- The home.
    path varchar, -- The file, relative to the home; absolute if it lies outside.
    session_key varchar, -- The session the file belongs to, if any.
    digest varchar, -- 64 hex digits, or a longer run in which a digest could hide.
    is_reference boolean not null -- It is the id of an attachment part, not mere text.
);

-- One row per spill directory named in such a file.
create table spill_mentions (
    source varchar, -- The home.
    path varchar, -- The file, relative to the home.
    session_key varchar, -- The session the file belongs to, if any.
    root varchar, -- The temporary directory the host used.
    folder varchar -- The spill directory's name, a hash of its session's id.
);

-- One row per path that could not be searched. Unless you vouch for each, nothing is known to be an orphan.
create table scan_gaps (
    source varchar, -- The home.
    path varchar, -- The file, relative to the home.
    why varchar, -- What is wrong with it.
    is_deferred boolean not null, -- It has only been put off; `orphans` and `gc` search it on demand.
    hides_sessions boolean not null, -- It may hold sessions that the catalog does not know of.
    location varchar, -- Its absolute path, with links on the way resolved. NULL if it cannot be vouched for.
    why_notice json -- The code and parameters of why.
);

-- One row per home in the catalog.
create table sources (
    source varchar, -- `local`, or a name given to `sources add`.
    home varchar, -- Its directory.
    is_writable boolean, -- Whether dshdb may change it.
    is_reachable boolean, -- Whether it was there at the last sync.
    store varchar, -- Its attachment store with links resolved. Homes that share one keep each other's objects alive.
    pending_edits bigint -- Index edits that wait for the host to stop. Queries count them as made.
);

-- One row per fault found while listing a home.
create table problems (
    source varchar, -- The home.
    kind varchar, -- The kind of fault.
    path varchar, -- Where, relative to the home.
    detail varchar, -- What is wrong.
    hides_sessions boolean not null, -- Sessions may exist that the catalog does not know of.
    detail_notice json -- The code and parameters of detail.
);

-- One row per session kept outside `sessions/` and the trash: in a backup, a plugin's archive, or behind a link.
create table shelved_sessions (
    source varchar, -- The home.
    session_id varchar, -- The id its directory is named after.
    path varchar, -- The directory, relative to the home.
    backup_key varchar, -- The key of its backup under `deleted-sessions/`, if it is in one.
    bytes bigint, -- Size on disk.
    revision varchar -- Changes whenever a file changes.
);

-- One row per model call of a purged session. The journal keeps these, so that usage never shrinks.
create table purged_calls (
    source varchar, -- The home.
    op varchar, -- The purge, as in history.
    session_id varchar, -- The purged session.
    created_at timestamptz, -- When that session was created.
    root_id varchar, -- The head of its group.
    workspace_key varchar, -- The group's workspace.
    workspace varchar, -- That workspace's name.
    time timestamptz, -- When the call was logged.
    turn bigint, -- The turn, from 1.
    step bigint, -- The step within the turn, from 1.
    purpose varchar, -- As in model_calls.
    provider varchar, -- The provider.
    model varchar, -- The model.
    input_tokens bigint, -- Input tokens that were not cached.
    output_tokens bigint, -- Output tokens, reasoning included.
    cache_read_tokens bigint, -- Input tokens read from the cache.
    cache_write_tokens bigint, -- Input tokens written to the cache.
    reasoning_tokens bigint, -- The part of the output spent on reasoning.
    total_tokens bigint -- Input, output, cache read and cache write together.
);

-- One row per operation in a home's journal.
create table history (
    source varchar, -- The home.
    position bigint, -- The operation's place in the journal, from 0.
    op varchar, -- Its id.
    time timestamptz, -- When it began.
    action varchar, -- What was done.
    key varchar, -- To what.
    outcome varchar, -- `done`, `undone` or `unfinished`.
    bytes bigint, -- The size of what it moved or freed.
    run varchar -- The command that it was part of. `dshdb undo` takes this.
);

-- One row per tag on a session, trashed ones too. The tag `keep` protects a conversation as a pin does.
create table tags (
    session_key varchar, -- The session.
    tag varchar, -- The tag, as it was typed. Letter case does not tell two tags apart.
    source varchar, -- The home.
    session_id varchar -- The host's id for the session.
);

-- What the directory listing and the index say about each session.
create table _folders (
    session_key varchar, -- The session.
    source varchar, -- The home.
    session_id varchar, -- The id its directory is named after.
    state varchar, -- As in sessions.
    path varchar, -- The directory.
    project_dir varchar, -- Its project directory, where known without the header.
    log_name varchar, -- The log to read.
    listing_error varchar, -- Why the directory could not be listed.
    bytes bigint, -- Size on disk.
    superseded_bytes bigint, -- Size of older generations.
    files bigint, -- Number of files.
    modified_at timestamptz, -- The newest file time.
    revision varchar, -- As in sessions.
    workspace_id varchar, -- The workspace that lists it.
    workspace_title varchar, -- That workspace's title.
    is_pinned boolean, -- As in sessions.
    is_archived boolean, -- As in sessions.
    is_compressed boolean not null, -- As in sessions.
    trash_stamp varchar, -- The stamp that the members of a trashed group share.
    trashed_at timestamptz, -- When it went to the trash.
    listing_error_notice json -- The code and parameters of listing_error.
);

-- Each file that was read, and for a log what it said. A row commits with the rows it produced.
create table _files (
    source varchar, -- The home.
    path varchar, -- The file.
    session_key varchar, -- The session it belongs to.
    token varchar, -- Changes when the file must be read again.
    is_log boolean not null, -- It was projected, not only searched.
    header_id varchar, -- The id in its header.
    header_project_dir varchar, -- Where its header says it belongs.
    format_version bigint, -- Its format.
    created_at timestamptz, -- From the header.
    cwd varchar, -- From the header.
    parent_id varchar, -- From the header.
    is_subagent boolean not null, -- From the header.
    depth bigint, -- From the header.
    title varchar, -- As in sessions.
    title_source varchar, -- As in sessions.
    label varchar, -- As in sessions.
    last_event_at timestamptz, -- As in sessions.
    last_active_at timestamptz, -- As in sessions.
    has_logged_schedule boolean not null, -- As in sessions.
    was_read boolean not null, -- The log could be opened, and no limit or fault of the disk stopped the reading.
    may_hide_events boolean not null, -- Part of the log is damaged, so it may be newer than it seems.
    log_status varchar, -- As in sessions.
    log_error varchar, -- As in sessions.
    opening bigint, -- A hash of the first prompt and its time. A session shares it with its forks.
    checkpoint varchar, -- Where and how to go on after an append.
    log_error_notice json -- As in sessions.
);

-- What `dshdb doctor` found on reading a log or an attachment: a row for each kind of fault, or one row without a kind.
create table _checks (
    source varchar, -- The home.
    path varchar, -- The file.
    session_key varchar, -- The session whose log it is. NULL for an attachment.
    stamp varchar, -- Which version of the file was read.
    kind varchar, -- The kind of fault, as `findings` names it.
    why varchar, -- The first fault of that kind.
    why_notice json, -- The code and parameters of why.
    media_type varchar -- What kind of picture an attachment is, going by its bytes.
);

-- Things that may be residue. `residue` decides.
create table _leftovers (
    source varchar, -- The home.
    kind varchar, -- What it is.
    path varchar, -- Where it is.
    session_id varchar, -- The session it is about.
    bytes bigint, -- Size on disk.
    modified_at timestamptz, -- The newest file time.
    status varchar, -- A side chat's state.
    is_proven boolean not null -- A side chat owns its session, or only this home had a spill directory's.
);

-- Disk use outside the session directories and the attachment store.
create table _other_disk_use (
    source varchar, -- The home.
    category varchar, -- What it is used for.
    bytes bigint, -- Size on disk.
    files bigint -- Number of files.
);

-- Each session that a searched file holds, by its header or by its directory's name.
create table _headers (
    source varchar, -- The home.
    path varchar, -- The file.
    session_key varchar, -- The session the file belongs to, if any.
    session_id varchar -- The session that it holds.
);

-- Each file of a command's full output that a file cites.
create table _output_mentions (
    source varchar, -- The home.
    path varchar, -- The file that cites it.
    session_key varchar, -- The session that file belongs to, if any.
    name varchar -- The output's path below the temporary directory.
);

-- The model calls of a log that is past the limits, so that a purge can keep their counts.
create table _unloaded_calls (
    session_key varchar, -- The session.
    seq bigint, -- As in model_calls.
    time timestamptz, -- As in model_calls.
    turn bigint, -- As in model_calls.
    step bigint, -- As in model_calls.
    purpose varchar, -- As in model_calls.
    provider varchar, -- As in model_calls.
    model varchar, -- As in model_calls.
    input_tokens bigint, -- As in model_calls.
    output_tokens bigint, -- As in model_calls.
    cache_read_tokens bigint, -- As in model_calls.
    cache_write_tokens bigint, -- As in model_calls.
    reasoning_tokens bigint, -- As in model_calls.
    total_tokens bigint, -- As in model_calls.
    is_provisional boolean not null -- As in model_calls.
);

-- The model calls in the history that a fork copied. They count only if its source is unknown.
create table _inherited_calls (
    session_key varchar, -- The session.
    seq bigint, -- As in model_calls.
    time timestamptz, -- As in model_calls.
    turn bigint, -- As in model_calls.
    step bigint, -- As in model_calls.
    purpose varchar, -- As in model_calls.
    provider varchar, -- As in model_calls.
    model varchar, -- As in model_calls.
    input_tokens bigint, -- As in model_calls.
    output_tokens bigint, -- As in model_calls.
    cache_read_tokens bigint, -- As in model_calls.
    cache_write_tokens bigint, -- As in model_calls.
    reasoning_tokens bigint, -- As in model_calls.
    total_tokens bigint, -- As in model_calls.
    is_provisional boolean not null -- As in model_calls.
);

-- Each block that a person typed or that counts as a prompt, without its text. Lists and decisions need no more.
create table _prompts (
    session_key varchar, -- The session.
    seq bigint, -- As in blocks.
    time timestamptz, -- As in blocks.
    kind varchar, -- As in blocks.
    is_human boolean not null, -- As in blocks.
    is_inherited boolean not null, -- As in blocks.
    text_hash varchar, -- The same for two prompts only if their texts are.
    is_provisional boolean not null -- As in blocks.
);

-- The runs of events that a compaction or a rewind hid from the model.
create table _hidden_spans (
    session_key varchar, -- The session.
    first_seq bigint, -- The first event of the run.
    last_seq bigint, -- The last.
    is_provisional boolean not null, -- From a torn tail, and so not yet applied to the blocks.
    replaced_at bigint -- The event that hid them. NULL if that was a new system prompt.
);

-- Each change to what the model is sent that no block shows.
create table _context_changes (
    session_key varchar, -- The session.
    seq bigint, -- The event's number in the log.
    kind varchar, -- `prompt` for another system prompt or other tools; `pruned` for a shortened tool result.
    bytes bigint, -- The length of the prompt and the tools, or of what is left of the result.
    fingerprint bigint, -- A hash of the prompt and the tools.
    call_id varchar, -- The call whose result was pruned.
    turn bigint, -- That call's turn.
    step bigint, -- That call's step.
    is_provisional boolean not null -- From a torn tail: it may change as the log grows.
);

-- Links that lead out of a home, and that the search did not follow.
create table _unfollowed_links (
    source varchar, -- The home.
    path varchar, -- The link.
    target varchar -- Where it leads.
);

-- Each directory into which one `gc residue` operation set something aside.
create table _aside_residue (
    source varchar, -- The home.
    name varchar, -- The directory's name.
    bytes bigint, -- Size on disk.
    modified_at timestamptz -- When it was set aside.
);

-- The sessions that are to go to the trash once the host closes them.
create table _wishes (
    source varchar, -- The home.
    session_id varchar, -- The session.
    wished_at timestamptz, -- When the user asked for that.
    activity bigint, -- The sum of last_active_at over it and its subagents then, in milliseconds.
    prompts bigint, -- How many prompts they had been given then, queued ones included. NULL from an earlier release.
    may_release boolean -- The host may be asked to close it once it is idle.
);

-- The paths that the settings vouch for.
create table _vouched (
    location varchar -- As in scan_gaps.
);

-- The keys of the sessions that a home's journal tells of.
create table _former_keys (
    source varchar, -- The home.
    session_key varchar -- The key.
);

-- Every key that a sync has seen. These rows outlive their sessions, and a rebuild.
create table _seen_keys (
    session_key varchar -- The key.
);

-- The model calls of logs that have left a home. They outlive a rebuild, until `dshdb forget`.
create table _remembered_calls (
    home varchar, -- The home's path, with links resolved.
    source varchar, -- Its name. NULL while the catalog does not cover it, and the calls do not count.
    session_id varchar, -- The id in the log's header.
    created_at timestamptz, -- When that session was created.
    root_id varchar, -- The head of its group.
    workspace_id varchar, -- The group's workspace_key, without the source's prefix.
    workspace varchar, -- That workspace's name.
    inherited_from varchar, -- For a call in a fork's copied history, the fork's source.
    opening bigint, -- For such a call, as in _files.
    time timestamptz, -- As in model_calls.
    turn bigint, -- As in model_calls.
    step bigint, -- As in model_calls.
    purpose varchar, -- As in model_calls.
    provider varchar, -- As in model_calls.
    model varchar, -- As in model_calls.
    input_tokens bigint, -- As in model_calls.
    output_tokens bigint, -- As in model_calls.
    cache_read_tokens bigint, -- As in model_calls.
    cache_write_tokens bigint, -- As in model_calls.
    reasoning_tokens bigint, -- As in model_calls.
    total_tokens bigint -- As in model_calls.
);

-- Each record of a side chat's model call. A call can have several.
create table _side_calls (
    source varchar, -- The home that holds the record.
    call_id varchar, -- The same in all records of one call.
    session_id varchar, -- The session that was asked about.
    created_at timestamptz, -- When that session was created. NULL if the host could not read it.
    time timestamptz, -- When the record was written.
    provider varchar, -- As in model_calls.
    model varchar, -- As in model_calls.
    input_tokens bigint, -- As in model_calls.
    output_tokens bigint, -- As in model_calls.
    cache_read_tokens bigint, -- As in model_calls.
    cache_write_tokens bigint, -- As in model_calls.
    reasoning_tokens bigint, -- As in model_calls.
    total_tokens bigint -- As in model_calls.
);

-- The user's prices, and the list prices of the models in use, per million tokens.
create table _prices (
    origin varchar, -- `file`, `list`, or `bad file` for a prices file that could not be read.
    detail varchar, -- The file, the entry of the list, or what is wrong.
    priority bigint, -- Of the rules in force, the highest applies. The tiers of one price share theirs.
    model varchar, -- The model, in lower case.
    provider varchar, -- The provider, in lower case. NULL for any, and empty for a call that names none.
    currency varchar, -- NULL for a model that the list does not have.
    timezone varchar, -- The zone of the days and minutes.
    valid_from date, -- The first day.
    valid_through date, -- The last day.
    weekdays bigint[], -- Monday is 1.
    from_minute bigint, -- The first minute of the day.
    until_minute bigint, -- The minute after the last.
    least_input bigint, -- The fewest input tokens of a call in this tier, cached ones included.
    most_input bigint, -- The most.
    input decimal(18,9), -- The price of input that was not cached.
    output decimal(18,9), -- The price of output.
    cache_read decimal(18,9), -- The price of reading from the cache.
    cache_write decimal(18,9), -- The price of writing to the cache.
    request decimal(18,9), -- The fee for a million calls, beside their tokens.
    except_days date[] -- Days on which it does not apply, such as public holidays.
);
