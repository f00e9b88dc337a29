"""Collects orphaned attachments."""

from functools import partial

from duckdb import DuckDBPyConnection

from ...catalog.gaps import require_every_mention, resolve_holders, vouched_locations
from ...catalog.query import Row
from .. import attachments
from ..batch import HomeBatch, Proposal
from ..plans import Item
from ..requests import CollectAttachments


def propose(connection: DuckDBPyConnection, request: CollectAttachments) -> list[Proposal]:
    vouched = vouched_locations(connection, request.source, request.collecting.vouch)
    require_every_mention(connection, request.source, vouched)
    ignored = resolve_holders(connection, request.source, request.ignore_mentions)
    proposals = []
    for key, objects in attachments.orphans(connection, request.source, request.collecting, ignored, vouched).items():
        revisions = {row["kind"]: str(row["changed_ms"]) for row in objects}
        size = sum(row["bytes"] for row in objects)
        item = Item(key=key, source=request.source, title=" and ".join(revisions), bytes=size, revisions=revisions)
        check = partial(attachments.check_collectable, objects, request.collecting)
        proposals.append(Proposal(item, partial(_collect, request, objects, ignored), check))
    return proposals


def _collect(request: CollectAttachments, objects: list[Row], ignored: list[str], batch: HomeBatch) -> None:
    attachments.set_aside(batch, objects, request.collecting, ignored)
    if request.permanent:
        batch.to_unlink.add(objects[0]["attachment_id"])
