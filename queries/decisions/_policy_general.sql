-- A policy's JSON as one struct.
create macro _policy_general(policy) as from_json(policy::json, '{
    "keep": "bigint", "older_than": "double", "max_size": "bigint", "compress_after": "double",
    "empty_trash_after": "double", "age_by": "varchar", "collect_orphans": "boolean",
    "workspaces": [{
        "match": "varchar", "optional": "boolean", "keep": "bigint", "older_than": "double", "max_size": "bigint",
        "compress_after": "double", "empty_trash_after": "double"
    }]
}');
