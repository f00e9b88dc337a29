-- A path with each `name/../` taken out, once.
create macro _step_back(path) as regexp_replace(path, '/[^/]*[^/.][^/]*/\.\./', '/', 'g');
