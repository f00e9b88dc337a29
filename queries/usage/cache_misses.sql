-- One row per model call that sent 1,024 or more tokens again at the uncached price.
-- time: When the call was logged.
-- conversation: As in calls.
-- title: As in calls.
-- workspace: As in calls.
-- resent_tokens: The lesser of its context and the previous call's, less what it read from the cache.
-- extra_cost: What they cost beyond the cached price. NULL if either price is unknown.
-- currency: The currency of that cost.
-- cause: The first that applies of `model_changed`, `no_cache`, `history_changed`, `prompt_changed`, `idle` and `provider`.
-- context_tokens: Its input, cache-read and cache-write tokens.
-- session_id: The session or subagent that made the call.
create view cache_misses as
select
    made.time, made.root_key as conversation, coalesce(head.title, head.label) as title, made.workspace, model, provider, purpose,
    resent_tokens, extra_cost, currency, cause, context_tokens, cache_read_tokens,
    made.session_id, turn, step, made.workspace_key, made.source
from _call_misses(null, null, null, null) as made
left join sessions as head on head.session_key = made.root_key
where cause is not null;
