-- One spelling for a directory: no trailing separator, and for a Windows path, forward slashes and lower case.
create macro _directory_key(directory) as regexp_replace(
    case
        when regexp_matches(directory, '^([A-Za-z]:|\\|//)') then lower(replace(directory, '\', '/'))
        else directory
    end,
    '(.+?)/+$', '\1'
);
