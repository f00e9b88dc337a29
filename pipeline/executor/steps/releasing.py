"""Deleting what a host holds but does not use: dshdb's plugin closes it there, and it then goes like any other."""

from functools import partial

from ...dsh.host.links import Holding, Plugin
from ...dsh.host.loopback import Unreachable
from ...errors import Refused
from ...notices import conversation, notice
from ..plans import InUse, StillWorking
from .batch import HomeBatch, Proposal
from .deleter import Deleter

_ACTIVITIES = ("turn", "job", "subagent", "schedule", "message")


def with_release(proposal: Proposal, deleter: Deleter) -> Proposal:
    """The same delete, but a host that holds the session is asked to close it."""
    if not proposal.perform:
        return proposal
    key = proposal.item.key
    return Proposal(proposal.item, partial(release_and_delete, deleter, key), partial(check_release, deleter, key))


def check_release(deleter: Deleter, key: str, batch: HomeBatch) -> None:
    try:
        deleter.check(key, batch)
    except InUse as in_use:
        _plugin_that_may_release(deleter, key, batch, in_use)


def release_and_delete(deleter: Deleter, key: str, batch: HomeBatch) -> None:
    try:
        deleter.delete(key, batch)
    except InUse as in_use:
        plugin, ids = _plugin_that_may_release(deleter, key, batch, in_use), deleter.session_ids(key)
        try:
            _require_idle(plugin.release(ids), ids[0], in_use)
        except Unreachable:
            pass  # the answer may only have been lost, and the lock will tell
        except Refused as refusal:
            raise InUse(notice("release.failed", in_use=in_use, cause=refusal)) from None
        deleter.delete(key, batch)


def _plugin_that_may_release(deleter: Deleter, key: str, batch: HomeBatch, in_use: InUse) -> Plugin:
    """Nothing is closed for a delete that would then be blocked."""
    # A subagent's delete needs its parent's lock too, and nobody agreed to close the parent.
    if (plugin := batch.plugin) is None or deleter.has_parent(key):
        raise in_use
    ids = deleter.session_ids(key)
    _require_idle(plugin.holding(ids), ids[0], in_use)
    deleter.check_apart_from_locks(key, batch)
    return plugin


def _require_idle(holding: Holding, session_id: str, in_use: InUse) -> None:
    if holding.activities:
        kinds = dict.fromkeys(kind if kind in _ACTIVITIES else "other" for kind in holding.activities)
        named = [notice(f"release.activity_{kind}") for kind in kinds]
        raise StillWorking(
            notice("release.busy", conversation=conversation(session_id), activities=named), holding.queued_prompts
        )
    if not holding.can_release:
        raise in_use
