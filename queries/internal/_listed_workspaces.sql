-- Each session's workspace as the host lists it, in which an orphaned subagent has only its directory.
-- Rules that delete, or that open conversations to a model, go by this, so that naming a workspace never takes in more.
create view _listed_workspaces as
select session_key, workspace, workspace_key from sessions where kind <> 'subagent'
union all
select session_key, workspace, workspace_key from _own_session_rows where kind = 'subagent';
