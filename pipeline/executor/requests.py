"""What can be asked of the executor. Ages are in seconds."""

import functools
import operator
from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from ..catalog.filters import AgeBy, Filters
from ..policy.rules import Policy as Policy
from ..policy.rules import Seconds
from ..policy.rules import WorkspaceRules as WorkspaceRules
from ..units import DAY

FlagVerb = Literal["pin", "unpin", "archive", "unarchive"]


class Request(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag_field="action"):
    pass


class Keyed(Request, frozen=True):
    """Sessions by key. An unambiguous prefix will do unless `whole_keys` is set."""

    keys: tuple[str, ...] = ()
    whole_keys: bool = False


class Collecting(Struct, frozen=True, forbid_unknown_fields=True):
    """Which unreferenced attachments may be removed."""

    grace: Seconds = DAY
    files: bool = False
    linked_store: bool = False
    vouch: tuple[str, ...] = ()  # paths that cannot be searched, and that are known to hold no conversation


class Disposal(Struct, frozen=True, forbid_unknown_fields=True):
    """What becomes of deleted sessions. Of `collecting`, all but `vouch` applies only to `permanent`."""

    backup: bool = False
    permanent: bool = False
    collecting: Collecting = Collecting()
    ignore_schedules: tuple[str, ...] = ()  # sessions that may go despite a schedule that an older host logged


class Delete(Keyed, frozen=True, tag="delete"):
    disposal: Disposal = Disposal()
    when_closed: bool = False  # what a host holds goes to the trash once it is free
    release: bool = False  # a host with the plugin first closes what it holds, unless that is still at work


class CancelDelete(Keyed, frozen=True, tag="cancel-delete"):
    """Takes back a `Delete` that waits for the host."""


class Prune(Request, frozen=True, tag="prune"):
    keep: Annotated[int, Meta(ge=0, le=2**62)] = 10
    older_than: Seconds = 30 * DAY
    filters: Filters = Filters()
    disposal: Disposal = Disposal()
    age_by: AgeBy = "both"


class Restore(Keyed, frozen=True, tag="restore"):
    pass


class Purge(Keyed, frozen=True, tag="purge"):
    collecting: Collecting = Collecting()


class EmptyTrash(Request, frozen=True, tag="empty-trash"):
    older_than: Seconds | None = None
    source: str = "local"
    collecting: Collecting = Collecting()


class CollectAttachments(Request, frozen=True, tag="gc-attachments"):
    collecting: Collecting = Collecting()
    ignore_mentions: tuple[str, ...] = ()
    permanent: bool = False
    source: str = "local"


class CollectSubagents(Request, frozen=True, tag="gc-subagents"):
    disposal: Disposal = Disposal()
    source: str = "local"


class CollectResidue(Request, frozen=True, tag="gc-residue"):
    grace: Seconds = DAY
    permanent: bool = False
    source: str = "local"
    vouch: tuple[str, ...] = ()


class Flag(Keyed, frozen=True, tag="flag"):
    verb: FlagVerb = "pin"


class Rename(Keyed, frozen=True, tag="rename"):
    title: str = ""


class Tag(Keyed, frozen=True, tag="tag"):
    tag: str = ""
    verb: Literal["tag", "untag"] = "tag"


class Compress(Keyed, frozen=True, tag="compress"):
    older_than: Seconds | None = None


class Repair(Keyed, frozen=True, tag="repair"):
    every: bool = False


class Decompress(Keyed, frozen=True, tag="decompress"):
    every: bool = False


class Import(Request, frozen=True, tag="import"):
    files: tuple[str, ...] = ()
    map_cwd: tuple[tuple[str, str], ...] = ()
    skip_existing: bool = False
    source: str = "local"
    names: tuple[str, ...] = ()  # what to call each of `files`, where its path would mean nothing to the user
    update: bool = False  # a conversation that went on elsewhere is brought up to date
    only: tuple[str, ...] = ()  # these sessions alone, each with its subagents


class Move(Request, frozen=True, tag="move"):
    """A project folder that was at `old` is now at `new`."""

    old: str
    new: str
    source: str = "local"


class Clean(Request, frozen=True, tag="clean"):
    """A plan from the home's own policy notes it in `saved`, and is refused once another has been saved."""

    policy: Policy
    vouch: tuple[str, ...] = ()
    saved: Policy | None = None


class SavePolicy(Request, frozen=True, tag="save-policy"):
    text: str
    replaces: str | None = None  # the text that was edited; any other policy is then left alone


class InstallPlugin(Request, frozen=True, tag="install-plugin"):
    """The plugin, and the MCP server if it is there already or a field asks for it. `db` names another catalog."""

    only: Literal["plugin", "mcp"] | None = None
    workspaces: tuple[str, ...] = ()  # the only ones that the model may read
    db: str | None = None
    all_workspaces: bool = False  # lifts an earlier limit


class RemovePlugin(Request, frozen=True, tag="remove-plugin"):
    only: Literal["plugin", "mcp"] | None = None


class Undo(Request, frozen=True, tag="undo"):
    """A run of the history. Without one, the plan names the last that has not been undone."""

    run: str | None = None


def _all_requests() -> list[type[Request]]:
    """The requests above, in their order. `Keyed` is only a base."""
    return [
        kind
        for kind in globals().values()
        if isinstance(kind, type) and issubclass(kind, Request) and kind not in (Request, Keyed)
    ]


if TYPE_CHECKING:
    AnyRequest = Request
else:
    AnyRequest = functools.reduce(operator.or_, _all_requests())
