-- A session's id without `session-`. A header may name a parent with or without that prefix.
create macro _bare_id(id) as regexp_replace(id, '^session-', '');
