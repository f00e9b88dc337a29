-- Every stored attachment, with the media types that the sessions outside the trash give it.
create macro _attachments_to_check() as table
select source, home, path, attachment_id, (
    select list(distinct ref.media_type) from attachment_refs as ref join sessions using (session_key)
    where ref.attachment_id = stored.attachment_id and sessions.source = stored.source and state = 'present'
        and ref.kind = 'image' and stored.kind = 'image' and ref.media_type is not null
) as media_types
from attachments as stored join sources using (source)
order by source, path;
