-- What `sessions` should hold: each session's own facts, with its parent and the head of its group.
-- No workspace lists an orphaned subagent, so its group gets the workspace of the conversations in its directory.
create view _session_rows as
with recursive listed as (select * from _own_session_rows),
parents as (
    select
        child.session_key,
        parent.session_key as parent_key,
        parent.trash_stamp is not distinct from child.trash_stamp as is_beside_parent,
        child.kind = 'subagent' and is_beside_parent as is_member
    from listed as child
    join listed as parent
        on parent.source = child.source and _bare_id(parent.session_id) = _bare_id(child.parent_id)
        and parent.state <> 'missing' and parent.session_key <> child.session_key
    qualify row_number() over (
        partition by child.session_key
        order by parent.session_id <> child.parent_id, not is_beside_parent, parent.trash_stamp desc nulls first, parent_key
    ) = 1
),
members as (
    select session_key, session_key as root_key
    from listed
    where session_key not in (select session_key from parents where is_member)
    union all
    select parents.session_key, members.root_key
    from members
    join parents on parents.parent_key = members.session_key and parents.is_member
),
projects as (
    select distinct on (source, directory) source, _directory_key(cwd) as directory, workspace, workspace_key
    from listed
    where is_in_workspace
    order by kind = 'subagent', state <> 'present', workspace_key
),
orphans as (
    select head.session_key, projects.workspace, projects.workspace_key
    from listed as head
    join projects on projects.source = head.source and projects.directory = _directory_key(head.cwd)
    where head.kind = 'subagent' and not head.is_in_workspace
)
select
    listed.* exclude (key_prefix, trash_stamp, is_in_workspace) replace (
        coalesce(orphans.workspace, listed.workspace) as workspace,
        coalesce(orphans.workspace_key, listed.workspace_key) as workspace_key
    ),
    coalesce(parents.parent_key, key_prefix || parent_id) as parent_key,
    coalesce(members.root_key, listed.session_key) as root_key  -- a cycle has no head
from listed
left join parents on parents.session_key = listed.session_key
left join members on members.session_key = listed.session_key
left join orphans on orphans.session_key = members.root_key;
