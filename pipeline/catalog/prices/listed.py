"""The list prices of genai-prices, turned into rules. Importing it is slow, so only a model that is new does that."""

import functools
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal

import genai_prices
from genai_prices.data_snapshot import get_snapshot
from genai_prices.types import (
    ConditionalPrice,
    ModelInfo,
    ModelPrice,
    Provider,
    StartDateConstraint,
    TieredPrices,
    TimeOfDateConstraint,
)
from msgspec.structs import replace

from . import deepseek, routes
from .rule import DAY_MINUTES, RATES, Rule


def rules_for(logged_provider: str, logged_model: str) -> list[Rule]:
    """A model that is not listed gets one rule without rates, so that it is not looked up again."""
    unpriced = Rule(origin="list", detail=edition(), provider=logged_provider, model=logged_model, priority=-1)
    if routes.is_free(logged_provider, logged_model):
        free = replace(unpriced, currency="USD", detail=f"a free route in {edition()}")
        return [replace(free, **dict.fromkeys(RATES, "0"))]
    found = _find(logged_provider, logged_model)
    if found is None:
        return [unpriced]
    provider, model = found
    base = replace(unpriced, currency="USD", detail=f"{provider.id}/{model.id} in {edition()}")
    prices = model.prices if isinstance(model.prices, list) else [ConditionalPrice(None, prices=model.prices)]
    all_day = [price for price in prices if not _is_deepseeks_peak(provider, price)]
    rules = []
    # A later price of the list beats an earlier one and its peak, and all yield to the user's, which start at 0.
    for place, price in enumerate(all_day, -len(all_day)):
        for period in _periods(replace(base, priority=2 * place), price):
            for rule in _tiers(period, price.prices):
                rules += [rule, *deepseek.peak_rules(rule)] if all_day != prices else [rule]
    return rules if any(rule.input or rule.output for rule in rules) else [unpriced]


def _is_deepseeks_peak(provider: Provider, price: ConditionalPrice) -> bool:
    when = price.constraint
    return (
        provider.id == "deepseek" and isinstance(when, TimeOfDateConstraint) and when.start_time in deepseek.PEAK_STARTS
    )


@functools.cache
def edition() -> str:
    """The list does not say when it was compiled. Its latest price change is the nearest thing."""
    changes = [
        price.constraint.start_date
        for provider in get_snapshot().providers
        for model in provider.models
        for price in (model.prices if isinstance(model.prices, list) else ())
        if isinstance(price.constraint, StartDateConstraint)
    ]
    latest = max(day for day in changes if day <= datetime.now(UTC).date())
    return f"genai-prices {genai_prices.__version__} (latest change {latest})"


def _find(provider: str, model: str) -> tuple[Provider, ModelInfo] | None:
    for provider_id, name in [] if routes.is_local(provider, model) else routes.names_to_try(provider, model):
        with suppress(LookupError):
            return get_snapshot().find_provider_model(name, None, provider_id, None)
    return None


def _periods(rule: Rule, price: ConditionalPrice) -> list[Rule]:
    when = price.constraint
    if isinstance(when, StartDateConstraint):
        return [replace(rule, valid_from=when.start_date)]
    if not isinstance(when, TimeOfDateConstraint):
        return [rule]
    start, end = _utc_minute(when.start_time), _utc_minute(when.end_time)
    spans = [(start, end)] if start <= end else [(start, DAY_MINUTES), (0, end)]
    return [replace(rule, from_minute=start, until_minute=end) for start, end in spans]


def _utc_minute(moment: time) -> int:
    in_utc = datetime.combine(date(2026, 1, 1), moment, moment.tzinfo or UTC).astimezone(UTC)
    return in_utc.hour * 60 + in_utc.minute


def _tiers(rule: Rule, prices: ModelPrice) -> list[Rule]:
    """Some models charge more for every token of a call whose input passes a size."""
    rates = {name: getattr(prices, f"{name}_mtok") for name in RATES}
    for name in ("cache_read", "cache_write"):
        if rates[name] is None:  # in the list, that means that these are billed as plain input
            rates[name] = rates["input"]
    if per_thousand_requests := _rate(prices.requests_kcount, 0):
        rule = replace(rule, request=format(Decimal(per_thousand_requests) * 1000, "f"))
    tiered = [rate for rate in rates.values() if isinstance(rate, TieredPrices)]
    floors = sorted({0} | {tier.start + 1 for rate in tiered for tier in rate.tiers})
    ceilings = [floor - 1 for floor in floors[1:]] + [rule.most_input]
    return [
        replace(rule, least_input=floor, most_input=ceiling, **{name: _rate(rates[name], floor) for name in RATES})
        for floor, ceiling in zip(floors, ceilings, strict=True)
    ]


def _rate(rate: Decimal | TieredPrices | None, input_tokens: int) -> str | None:
    if isinstance(rate, TieredPrices):
        rate = [rate.base, *(tier.price for tier in rate.tiers if input_tokens > tier.start)][-1]
    return None if rate is None else format(rate, "f")
