"""Collects orphaned attachments."""

from collections.abc import Iterator
from functools import partial

from duckdb import DuckDBPyConnection

from ...catalog.gaps import require_every_mention, resolve_holders, vouched_locations, warn_of_unfollowed_links
from ...catalog.query import Row
from ...journal.records import Intent
from ...notices import notice
from ...scan.scope import EVERYTHING
from ..plans import Item, amount
from ..requests import CollectAttachments
from ..steps import attachments
from ..steps.action import Action, Reverse, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import already_done, blocked
from ..steps.undoing import GONE, Undoing


def _propose(connection: DuckDBPyConnection, request: CollectAttachments) -> list[Proposal]:
    vouched = vouched_locations(connection, request.source, request.collecting.vouch)
    require_every_mention(connection, request.source, vouched)
    ignored = resolve_holders(connection, request.source, request.ignore_mentions)
    proposals = []
    for key, objects in attachments.orphans(connection, request.source, request.collecting, ignored, vouched).items():
        revisions = {row["kind"]: str(row["changed_ms"]) for row in objects}
        size = sum(row["bytes"] for row in objects)
        item = Item(key=key, source=request.source, bytes=size, revisions=revisions).of_kind(_kind_of(objects))
        check = partial(attachments.check_collectable, objects, request.collecting)
        proposals.append(Proposal(item, partial(_collect, request, objects, ignored), check))
    return proposals


def _kind_of(objects: list[Row]) -> str:
    """One digest can be both an image and a file."""
    return "_and_".join(sorted({row["kind"] for row in objects}, reverse=True))


def _collect(request: CollectAttachments, objects: list[Row], ignored: list[str], batch: HomeBatch) -> None:
    attachments.set_aside(batch, objects, request.collecting, ignored)
    if request.permanent:
        batch.to_unlink.add(objects[0]["attachment_id"])


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    item, objects = undoing.item_of(intent), undoing.attachments.get(intent.key, [])
    item = item.of_kind(_kind_of(objects) if objects else "attachment")
    if aside := [row for row in objects if row["is_aside"]]:
        size = sum(row["bytes"] for row in aside)
        item = item.saying(notice("undo.put_back"), bytes=size, effect="lossless")
        yield Proposal(item, lambda batch: attachments.put_back(batch, aside))
    else:
        yield already_done(item, notice("undo.back")) if objects else blocked(item, GONE)


ACTION = Action(
    request=CollectAttachments,
    title=lambda request, items: notice("plan.destroy" if request.permanent else "plan.set_aside", what=amount(items)),
    scope=always(EVERYTHING),
    propose=_propose,
    effect=lambda request: "destructive" if request.permanent else "reversible",
    reverses={
        "set-aside": Reverse(_reverse, always("reversible")),
        "put-back": Reverse(lambda *_: (), always("lossless")),  # what has come back does no harm
    },
    remarks=lambda connection, request, _, job: warn_of_unfollowed_links(connection, request.source, job),
    vouched=lambda request: request.collecting.vouch,
)
