"""Takes the odd fields out of an event, so that the rest of it can be read.

Gateways and plugins log negative and fractional counts, or an object where a string belongs.
"""

import functools
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, TypeVar, get_args, get_origin

import msgspec
from msgspec import Raw, Struct

T = TypeVar("T")

_fields_of = functools.cache(msgspec.structs.fields)


def decoder_for(kind: Any) -> "msgspec.json.Decoder[Any]":
    """It takes "7" for 7, and reads 1e999 as infinity where any value will do."""
    return msgspec.json.Decoder(kind, strict=False, float_hook=float)


_cached_decoder: "Callable[[Any], msgspec.json.Decoder[Any]]" = functools.cache(decoder_for)


def decode_mended(json: bytes | Raw, kind: type[T]) -> T:
    """Fractions are rounded, and any other value that does not fit is left out. Raises if nothing can be made of it."""
    decoded: T = _cached_decoder(kind).decode(_mended(Raw(json), kind) or json)
    return decoded


def _mended(json: Raw, kind: Any) -> Raw | None:
    """`json` if it fits the type, else the part of it that does, if any."""
    with suppress(msgspec.ValidationError):
        _cached_decoder(kind).decode(json)
        return json
    is_union = get_origin(kind) not in (None, list, tuple, Annotated)
    for option in get_args(kind) if is_union else (kind,):
        with suppress(msgspec.ValidationError):
            repaired = Raw(msgspec.json.encode(_repaired(json, option)))
            _cached_decoder(option).decode(repaired)
            return repaired
    return None


def _repaired(json: Raw, kind: Any) -> object:
    if isinstance(kind, type) and issubclass(kind, Struct):
        types = {field.encode_name: field.type for field in _fields_of(kind)}
        logged = msgspec.json.decode(json, type=dict[str, Raw])
        mended = {name: _mended(value, types.get(name, Raw)) for name, value in logged.items()}
        return {name: value for name, value in mended.items() if value is not None}
    if get_origin(kind) in (list, tuple):
        items = (_mended(item, get_args(kind)[0]) for item in msgspec.json.decode(json, type=list[Raw]))
        return [item for item in items if item is not None]
    if get_origin(kind) is Annotated:  # a count or a time
        number = msgspec.json.decode(json, type=float, strict=False)
        if math.isfinite(number):
            return math.floor(number + 0.5)
    raise msgspec.ValidationError("there is nothing to keep")
