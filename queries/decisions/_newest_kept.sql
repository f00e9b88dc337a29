-- How many of a workspace's newest conversations some rules keep. With only `older_than`, it is the default of `prune`.
create macro _newest_kept(rules) as coalesce(rules['keep'], case when rules['older_than'] is null then 0 else 10 end);
