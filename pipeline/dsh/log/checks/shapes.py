"""A small notation for what a JSON value must look like.

A shape is a test function, a set of the strings that are allowed, a list that holds the shape of each item, a `Record`
or a `Variants`. A validation library stops at the first misfit and words it as it likes. A repair needs all of them,
and the place of each.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Union

Shape = Union[Callable[[Any], bool], set[str], list["Shape"], "Record", "Variants"]
Place = tuple[str | int, ...]


class Misfit(NamedTuple):
    place: Place
    is_extra: bool = False


def anything(value: Any) -> bool:
    return True


def text(value: Any) -> bool:
    return type(value) is str


def name(value: Any) -> bool:
    return type(value) is str and value != ""


def integer(value: Any) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


def count(value: Any) -> bool:
    return integer(value) and value >= 0


def positive(value: Any) -> bool:
    return integer(value) and value > 0


def duration(value: Any) -> bool:
    return type(value) in (int, float) and value >= 0


def flag(value: Any) -> bool:
    return type(value) is bool


def true(value: Any) -> bool:
    return value is True


def array(value: Any) -> bool:
    return type(value) is list


def never(value: Any) -> bool:
    return False


class Record:
    """An object with these members. Those whose name ends in `_` may be absent."""

    allows_others = False

    def __init__(self, **members: Shape) -> None:
        self.members = {key.removesuffix("_"): shape for key, shape in members.items()}
        self.required = frozenset(key for key in members if not key.endswith("_"))


class OpenRecord(Record):
    allows_others = True


class Variants:
    """An object whose shape depends on one of its members."""

    def __init__(self, tag: str, shapes: dict[str, Shape], otherwise: Shape | None = None) -> None:
        self.tag, self.shapes, self.otherwise = tag, shapes, otherwise or OpenRecord(**{tag: name})


def misfits(value: Any, shape: Shape, place: Place = ()) -> list[Misfit]:
    if callable(shape):
        return [] if shape(value) else [Misfit(place)]
    if isinstance(shape, set):
        return [] if type(value) is str and value in shape else [Misfit(place)]
    if isinstance(shape, list):
        if type(value) is not list:
            return [Misfit(place)]
        return [misfit for at, item in enumerate(value) for misfit in misfits(item, shape[0], (*place, at))]
    if type(value) is not dict:
        return [Misfit(place)]
    if isinstance(shape, Variants):
        tag = value.get(shape.tag)
        return misfits(value, shape.shapes.get(tag if type(tag) is str else "", shape.otherwise), place)
    found = [] if value.keys() >= shape.required else [Misfit((*place, key)) for key in shape.required - value.keys()]
    for key, member in value.items():
        if (expected := shape.members.get(key)) is None:
            if not shape.allows_others:
                found.append(Misfit((*place, key), is_extra=True))
        elif not (
            callable(expected) and expected(member)
        ):  # most members are plain and fit, which this settles quickly
            found += misfits(member, expected, (*place, key))
    return found
