-- Whether one set of a policy's rules spares anything that another would take, compress or purge.
create macro _protects_more(own, other) as coalesce(
    (other['keep'] is not null or other['older_than'] is not null) and (
        own['keep'] is null and own['older_than'] is null
        or _newest_kept(own) > _newest_kept(other)
        or coalesce(own['older_than'], 30 * 86400) > coalesce(other['older_than'], 30 * 86400)
    )
    or other['max_size'] is not null and (own['max_size'] > other['max_size'] or _newest_kept(own) > _newest_kept(other))
    or own['compress_after'] > other['compress_after']
    or own['empty_trash_after'] > other['empty_trash_after'],
    false
);
