"""The filters that `list`, `retention` and `prune` share."""

from datetime import datetime
from typing import Literal

import msgspec
from msgspec import Struct

AgeBy = Literal["both", "activity"]
Status = Literal["active", "archived", "pinned", "missing", "trashed"]


class Filters(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The parameters of the macro `find_groups`."""

    matching: str | None = None
    in_source: str | None = None
    in_workspace: str | None = None
    status: Status | None = None
    min_bytes: int | None = None
    since: datetime | None = None
    until: datetime | None = None

    def parameters(self) -> dict[str, object]:
        return msgspec.structs.asdict(self)


FILTERED_GROUPS = f"find_groups({', '.join(f'{name} := ${name}' for name in Filters.__struct_fields__)})"
