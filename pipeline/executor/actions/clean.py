"""Makes one plan of all the steps of a policy. Each item is proposed, and carried out, by the action for its step."""

from collections.abc import Callable, Iterator

import msgspec
from duckdb import DuckDBPyConnection

from ...catalog.gaps import orphaned_subagents, vouched_locations, warn_of_unfollowed_links
from ...catalog.query import Row, source_home
from ...catalog.settings import LOCAL
from ...errors import BadInput, Refused
from ...job import Job
from ...notices import Notice, notice
from ...policy.rules import Policy, judge_policy, policy_compressions, policy_purges, warnings_about
from ...policy.saved import misnamed_policy, saved_policy, starter_policy
from ...policy.slips import require_sound_exceptions
from ...scan.scope import EVERYTHING, WHOLE_LOGS, Scope
from .. import labels
from ..plans import Item, Step
from ..requests import Clean, CollectAttachments, Collecting, CollectResidue, Compress, Disposal
from ..steps.action import Action, always, titled
from ..steps.batch import Proposal
from ..steps.deleter import Deleter
from ..steps.groups import Sessions, blocked, with_facts, with_reason
from . import collect_attachments, compress, empty_trash, residue


def judge(connection: DuckDBPyConnection, request: Clean) -> list[Row]:
    """Each conversation with its reason. If it cannot be told which subagents are orphans, none is."""
    if request.policy.is_empty():
        raise BadInput(notice("policy.empty"))
    orphans: list[str] = []
    if request.policy.collect_orphans:
        try:
            orphans = orphaned_subagents(connection, LOCAL, vouched_locations(connection, LOCAL, request.vouch))
        except Refused:
            orphans = []  # the same gap refuses the other orphans, where the plan reports it
    return judge_policy(connection, request.policy, orphans)


def _propose(connection: DuckDBPyConnection, request: Clean) -> list[Proposal]:
    """Two steps can want the same thing. The earlier one gets it."""
    _require_policy_in_force(connection, request)
    require_sound_exceptions(connection, request.policy)
    proposals, claimed = [], set[str]()
    sessions = Sessions(connection)
    for step, proposal in _steps(sessions, request):
        wanted = {proposal.item.key} | (proposal.item.revisions.keys() & sessions.by_key.keys())
        if claimed.isdisjoint(wanted):
            claimed |= wanted
            proposals.append(with_facts(proposal, step=step))
    return proposals


def _in_force(connection: DuckDBPyConnection) -> Policy | None:
    try:
        return saved_policy(source_home(connection, LOCAL))
    except (BadInput, OSError):
        return None


def _spell_out(connection: DuckDBPyConnection, request: Clean) -> Clean:
    is_the_homes = request.policy == _in_force(connection)
    return msgspec.structs.replace(request, saved=request.policy) if is_the_homes else request


def _require_policy_in_force(connection: DuckDBPyConnection, request: Clean) -> None:
    """What the user has saved since, such as an exception, is never overridden by an older plan."""
    if request.saved and _in_force(connection) not in (request.saved, request.policy):
        raise Refused(notice("policy.changed"))
    if request.policy == starter_policy() and (advice := misnamed_policy(source_home(connection, LOCAL))):
        raise Refused(notice("policy.not_the_starter", advice=advice))


def _steps(sessions: Sessions, request: Clean) -> Iterator[tuple[Step, Proposal]]:
    """The trash is emptied first, so that the later steps have room on a full disk."""
    connection = sessions.connection
    due = policy_purges(connection, request.policy)
    for proposal in empty_trash.propose_due(sessions, due, LOCAL, Collecting(vouch=request.vouch)):
        if proposal.perform:  # what a pin or the tag protects is no part of the policy
            yield "purge", proposal
    taken = {row["session_key"]: row["take_reason"] for row in judge(connection, request) if row["take_reason"]}
    deleter = Deleter(sessions, Disposal(), list(taken))
    for key, reason in taken.items():
        proposal = deleter.propose(key)
        yield "trash", with_reason(proposal, labels.keep_reason(reason))
    old = policy_compressions(connection, request.policy)
    for proposal in compress.propose_sessions(sessions, [], old):
        yield "compress", with_facts(proposal, effect=compress.ACTION.effect(Compress()))
    if request.policy.collect_orphans:
        leaving = {member["path"] for key in taken for member in sessions.group(key)}
        yield from _orphans(connection, request, leaving)


def _orphans(connection: DuckDBPyConnection, request: Clean, leaving: set[str]) -> Iterator[tuple[Step, Proposal]]:
    """`leaving` are the directories that go to the trash, with any residue in them."""
    attachments = CollectAttachments(Collecting(vouch=request.vouch))
    for proposal in _unless_refused(
        notice("collect.orphaned_attachments"), lambda: collect_attachments.ACTION.proposals(connection, attachments)
    ):
        yield "set_aside", proposal
    leftovers = CollectResidue(vouch=request.vouch)
    for proposal in _unless_refused(
        notice("collect.orphaned_residue"), lambda: residue.ACTION.proposals(connection, leftovers)
    ):
        path = proposal.item.key.partition(":")[2]
        if path.rpartition("/")[0] in leaving:
            continue
        if proposal.item.effect != "destructive":
            yield "set_aside", proposal
        elif request.policy.empties_trash():  # a policy that destroys nothing else stays reversible
            yield "remove", proposal


def _unless_refused(what: Notice, propose_step: Callable[[], list[Proposal]]) -> list[Proposal]:
    """A file that cannot be searched stops this step, and not the others."""
    try:
        return propose_step()
    except Refused as refusal:
        return [blocked(Item(key=str(what)).of_kind("orphans", what), refusal.notice)]


def _scope(request: Clean) -> Scope:
    return EVERYTHING if request.policy.collect_orphans or request.policy.empties_trash() else WHOLE_LOGS


def _remarks(connection: DuckDBPyConnection, request: Clean, _: list[Item], job: Job) -> None:
    if request.policy.collect_orphans:
        warn_of_unfollowed_links(connection, LOCAL, job)
    for warning in warnings_about(connection, request.policy, judge(connection, request)):
        job.warn(warning)


ACTION = Action(
    request=Clean,
    title=titled("plan.clean"),
    scope=_scope,
    propose=_propose,
    effect=always("reversible"),
    spell_out=_spell_out,
    remarks=_remarks,
    vouched=lambda request: request.vouch,
)
