"""The filters that `list`, `search`, `retention` and `prune` share."""

from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

from .query import strings

AgeBy = Literal["both", "activity"]
Status = Literal["active", "archived", "pinned", "missing", "trashed"]
_REPEATABLE = ("in_source", "in_workspace", "status", "tagged")


class Filters(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The parameters of the macro `find_groups`. Of several values any will do, so an empty tuple lets nothing pass."""

    matching: str | None = None
    in_source: str | tuple[str, ...] | None = None
    in_workspace: str | tuple[str, ...] | None = None
    status: Status | tuple[Status, ...] | None = None
    min_bytes: int | None = None
    since: datetime | None = None
    until: datetime | None = None
    tagged: str | tuple[str, ...] | None = None

    def parameters(self) -> dict[str, object]:
        return {
            name: each(value) if name in _REPEATABLE and value is not None else value
            for name, value in msgspec.structs.asdict(self).items()
        }


def each(given: str | tuple[str, ...] | None) -> tuple[str, ...]:
    """The values of a filter that takes one or several."""
    return (given,) if isinstance(given, str) else tuple(given or ())


_ARGUMENTS = [f"{name} := {strings(name) if name in _REPEATABLE else f'${name}'}" for name in Filters.__struct_fields__]
FILTERED_GROUPS = f"find_groups({', '.join(_ARGUMENTS)})"
# For lists and searches, which show a conversation once if several homes that pass the filters hold it.
SHOWN_GROUPS = f"""(
    with passing as materialized (from {FILTERED_GROUPS})
    from passing where session_key not in (
        select session_key from _covered_groups where cover_key in (select session_key from passing)
    )
)"""
# For retention and for what a model may read, where a workspace's name must not take in its orphaned subagents.
FILTERED_AS_LISTED = f"find_groups({', '.join(_ARGUMENTS)}, as_listed := true)"
