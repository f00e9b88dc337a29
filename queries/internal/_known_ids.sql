-- Every session id that exists anywhere in a home, without any `session-` prefix.
-- bare_id: The id.
create view _known_ids as
select distinct source, _bare_id(session_id) as bare_id
from (
    select source, session_id from sessions where state <> 'missing'
    union all
    select source, session_id from shelved_sessions
    union all
    select source, header_id from _files where header_id is not null
    union all
    select source, session_id from _headers
);
