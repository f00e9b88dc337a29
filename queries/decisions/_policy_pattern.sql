-- A policy's `match` as a pattern for LIKE, with `!` as the escape.
create macro _policy_pattern(written) as
replace(replace(regexp_replace(_directory_key(written), '[%_!]', '!\0', 'g'), '*', '%'), '?', '_');
