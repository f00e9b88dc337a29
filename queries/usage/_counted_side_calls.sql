-- Each call of a side chat once, in the conversation that it asked about, wherever that is by now.
-- root_key: As in counted_calls.
create view _counted_side_calls as
select
    made.source, made.session_id, coalesce(held.root_key, 'removed:' || made.session_id) as root_key,
    held.workspace_key, held.workspace, time, null::bigint as turn, null::bigint as step, 'side' as purpose,
    provider, model, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, total_tokens
from _side_calls as made
left join _holders as held
    on held.session_id = made.session_id and coalesce(held.created_at = made.created_at, true)
-- A call is recorded as it starts and again with its tokens, and a copy of the home repeats both records.
qualify row_number() over (
    partition by call_id
    order by
        total_tokens is null, held.source is distinct from made.source, staleness, made.source <> 'local', made.source,
        held.source <> 'local', holder, time desc
) = 1;
