-- Everything that names a session or ever did, as far as anything tells. None of these is read as a prefix.
-- name: A key, an id or a trash entry.
create view _named_keys as
with ids as (
    select source, unnest([session_id, logged_id, parent_id]) as id from sessions
    union all
    select source, session_id from shelved_sessions
    union all
    select source, session_id from _headers
),
names as (
    select _key_prefix(source) || id as name from ids
    union all
    select session_key from sessions
    union all
    select session_key from _former_keys
    union all
    select session_key from _seen_keys
)
select distinct unnest([name, regexp_replace(name, '^trash:', '')]) as name from names;
