-- One row per delete that waits in a writable home.
-- paths: The directories of its sessions. It is due once a host holds none of them, or if it has a drop_reason.
-- ids_to_release: Its sessions, if the host may be asked to close them. It is then due once they are idle, too.
create macro _waiting_folders() as table
select
    wish.session_key, drop_reason, home, list(member.path) filter (member.path is not null) as paths,
    list(member.session_id order by distance) filter (may_release and member.path is not null) as ids_to_release
from pending_deletes() as wish
join _wishes using (source, session_id)
join sources using (source)
left join _family on head_key = wish.session_key
left join sessions as member on member.session_key = member_key
where is_writable
group by all;
