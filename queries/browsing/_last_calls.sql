-- When each session last called each provider. A provider has received whatever the session held by then.
create macro _last_calls() as table
select session_key, provider, max(time) as last_call_at
from model_calls
where provider is not null and purpose in ('chat', 'attempt', 'compaction')
group by session_key, provider;
