-- The entries of the user's prices file that match no call.
-- model: The entry's model.
-- provider: Its provider, if it names one.
create view _unused_prices as
select distinct model, provider
from _price_rules as rule
anti join counted_calls as made
    on rule.model = lower(made.model) and coalesce(rule.provider = lower(made.provider), rule.provider is null)
where origin = 'file'
order by model, provider;
