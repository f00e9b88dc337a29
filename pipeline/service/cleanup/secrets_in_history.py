"""Listing the keys and passwords that conversations hold, without ever giving one away."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from ...catalog.query import column, rows
from ...masking.findings import Found
from ...masking.giveaways import streamed
from ...masking.masker import Masker
from ...notices import Notice, notice
from ...stages import Stage
from ..context import Call, service
from ..results import Row, Rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

COLUMNS = [
    *("number", "kind", "value", "first_seen_at", "providers"),
    *("session_key", "title", "workspace", "state", "found_in", "position"),
]
_HEADS = """
    select member.session_key as member_key, head.session_key, coalesce(head.title, head.label) as title,
        head.workspace, head.state
    from sessions as member join sessions as head on head.session_key = member.root_key
"""
_MOST_TEXTS = "select (select count(*) from blocks) + (select count(*) from tool_calls)"
_SUREST_FIRST = ("vendor", "name", "shape")
_SHOWN_AT_EACH_END, _SHORTEST_TO_SHOW = 4, 28


class _Place(NamedTuple):
    session_key: str
    position: int | None
    time: datetime | None


class Secrets(Rows):
    """One row for each secret and each conversation that holds it. Those of one secret share its `number`."""

    by_shape_only: int  # how many more are left out, because they only look random


@service
def secrets(call: Call, *, all: bool = False) -> Secrets:
    """`all` adds the tokens that only look random. The trash is searched too."""
    masker, rules = Masker(hides_homes=False), dict[str, Found]()
    places: dict[str, dict[str, _Place]] = defaultdict(dict)  # by value, and then by session

    def note(value: str, place: _Place) -> None:
        places[value][place.session_key] = min(places[value].get(place.session_key, place), place, key=_in_order)

    with call.reading() as connection:
        for place, text in _texts(call, connection, notice("secrets.looking")):
            for found in _outermost(masker.learn(text)):
                value = text[found.start : found.end]
                rules[value] = min(rules.get(value, found), found, key=_sureness)
                note(value, place)
        wanted = {value for value, found in rules.items() if all or found.evidence != "shape"}
        # A password that one text names may stand alone in another.
        for place, text in _texts(call, connection, notice("secrets.looking_again")) if wanted else ():
            for value in wanted.intersection(masker.repeats_in(text)):
                note(value, place)
        heads = {row.pop("member_key"): row for row in rows(connection, _HEADS)}
        last_calls = defaultdict(list)
        for row in rows(connection, "from _last_calls()"):
            last_calls[row["session_key"]].append(row)

    listed = []
    held = {value: sorted(places[value].values(), key=_in_order) for value in sorted(wanted)}
    for number, value in enumerate(sorted(held, key=lambda value: _in_order(held[value][0])), 1):
        providers = {name for place in held[value] for name in _receivers(place, last_calls[place.session_key])}
        facts = {"number": number, "kind": rules[value].kind, "kind_notice": _kind(rules[value])}
        secret = facts | {"value": _hidden(value, rules[value]), "first_seen_at": held[value][0].time}
        first_places = {heads[place.session_key]["session_key"]: place for place in reversed(held[value])}
        for place in sorted(first_places.values(), key=_in_order):
            where = {"providers": sorted(providers), "found_in": place.session_key, "position": place.position}
            listed.append(secret | masker.value(heads[place.session_key]) | where)
    return Secrets(COLUMNS, listed, len(rules) - len(wanted))


def _texts(call: Call, connection: "DuckDBPyConnection", doing: Notice) -> Iterator[tuple[_Place, str]]:
    (most,) = column(connection, _MOST_TEXTS)
    for done, (*place, text) in enumerate(streamed(connection, "from _held_texts()")):
        if done % 1_000 == 999:
            call.job.stop_if_cancelled()
            call.job.report(Stage(doing), min(done, most), most)
        yield _Place(*place), text


def _in_order(place: _Place) -> tuple[float, str, int]:
    return place.time.timestamp() if place.time else float("inf"), place.session_key, place.position or 0


def _sureness(found: Found) -> int:
    return _SUREST_FIRST.index(found.evidence)


def _outermost(findings: list[Found]) -> Iterator[Found]:
    """Several rules can find one secret. The first that reaches furthest speaks for it."""
    end = 0
    for found in sorted(findings, key=lambda found: (found.start, -found.end, _sureness(found))):
        if found.end > end:
            end = found.end
            yield found


def _receivers(place: _Place, last_calls: list[Row]) -> list[str]:
    return [
        row["provider"]
        for row in last_calls
        if not (place.time and row["last_call_at"]) or row["last_call_at"] >= place.time
    ]


def _kind(found: Found) -> Notice:
    if found.evidence == "shape":
        return notice("secrets.kind_random")
    if found.kind == "private_key":
        return notice("secrets.kind_private_key")
    if found.evidence == "vendor":
        return notice("secrets.kind_vendor", rule=found.kind)
    return notice("secrets.kind_password" if found.kind.endswith("password") else "secrets.kind_token")


def _hidden(value: str, found: Found) -> str:
    """The ends of a long key are enough to know it by. Any part of a password would help to guess it."""
    if len(value) < _SHORTEST_TO_SHOW or found.kind.endswith(("password", "private_key")):
        return "********"
    return f"{value[:_SHOWN_AT_EACH_END]}…{value[-_SHOWN_AT_EACH_END:]}"
