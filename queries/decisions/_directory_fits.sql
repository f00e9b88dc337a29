-- Whether a directory fits a `_policy_pattern`. In a Windows path, neither letter case nor the kind of slash counts.
create macro _directory_fits(directory, pattern) as coalesce(
    _directory_key(directory) like pattern escape '!'
    or regexp_matches(directory, '^([A-Za-z]:|\\|//)')
        and _directory_key(directory) like lower(replace(pattern, '\', '/')) escape '!',
    false
);
