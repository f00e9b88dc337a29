"""Replaces the home's policy. The journal keeps the text that it had, for an undo."""

import hashlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from ...catalog.query import source_home
from ...catalog.settings import LOCAL
from ...dsh import disk
from ...journal import places
from ...journal.records import Intent
from ...notices import notice
from ...policy.parsing import parse_policy
from ...scan.scope import LOGS
from ..disk import fs
from ..disk.in_place import policy_text
from ..disk.operations import new_op
from ..plans import Blocked, Item
from ..requests import SavePolicy
from ..steps.action import Action, Reverse, always
from ..steps.batch import HomeBatch, Proposal
from ..steps.groups import already_done, blocked
from ..steps.undoing import Undoing


def _propose(connection: DuckDBPyConnection, request: SavePolicy) -> list[Proposal]:
    parse_policy(request.text.encode(), notice("policy.to_be_saved"))
    home = source_home(connection, LOCAL)
    proposal, current = _propose_text(home, LOCAL, request.text), policy_text(home)
    if proposal.perform and current is not None and request.replaces not in (None, current.removeprefix("\ufeff")):
        return [blocked(proposal.item, notice("policy.saved_meanwhile"))]
    return [proposal]


def _propose_text(home: Path, source: str, text: str | None) -> Proposal:
    """Without a text, the policy is removed."""
    before = policy_text(home)
    revision = hashlib.sha256(ascii(before).encode()).hexdigest()[:16]
    item = Item(key=places.POLICY, source=source, revisions={places.POLICY: revision}).of_kind("policy")
    if before and before.encode() != disk.content_of(home / places.POLICY):
        return blocked(item, notice("policy.not_utf8"))
    return already_done(item, notice("policy.same")) if before == text else Proposal(item, partial(_save, before, text))


def _save(before: str | None, text: str | None, batch: HomeBatch) -> None:
    path = batch.home / places.POLICY
    if disk.is_link(path):
        raise Blocked(notice("policy.linked", path=path))
    write = partial(fs.remove, path) if text is None else partial(fs.replace_content, path, text.encode())
    batch.operations.perform(new_op(), "save-policy", places.POLICY, write, policies=(before, text))


def _reverse(undoing: Undoing, intent: Intent) -> Iterator[Proposal]:
    assert intent.policies
    proposal = _propose_text(undoing.home, undoing.source, intent.policies[0])
    is_as_saved = policy_text(undoing.home) in intent.policies
    yield proposal if is_as_saved else blocked(proposal.item, notice("undo.edited_since"))


ACTION = Action(
    request=SavePolicy,
    title=lambda *_: notice("plan.save_policy"),
    scope=always(LOGS),
    propose=_propose,
    effect=always("reversible"),
    reverses={"save-policy": Reverse(_reverse, always("reversible"))},
)
