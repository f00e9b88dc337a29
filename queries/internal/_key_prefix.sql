-- What the keys of a source's sessions start with.
create macro _key_prefix(source) as case when source = 'local' then '' else source || ':' end;
