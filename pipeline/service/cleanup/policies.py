"""The home's clean-up policy: reading it, saying what it would do, and writing a first one."""

import os
from contextlib import suppress
from pathlib import Path

from ... import user_files
from ...dsh import disk, layout, paths
from ...errors import BadInput, NotFound, Refused
from ...executor import requests
from ...journal import places
from ...notices import Language, notice
from ...policy.rules import Policy as Policy
from ...policy.rules import warnings_about
from ..context import Call, Context, PathName, service
from ..results import Answer, Rows, columns_of


class PolicyInForce(Answer):
    policy: Policy
    text: str  # as it is written
    path: str  # the file, or where the home's own would be
    is_starter: bool  # there is no such file, so this is the starter, which takes only reversible steps


class PolicyText(Answer):
    text: str
    path: str
    is_starter: bool


class PolicyVerdicts(Rows):
    """Every conversation, oldest first, with its `take_reason` or its `keep_reason`."""


def policy_in_force(call: Call, given: PathName | None = None, language: Language = "en") -> PolicyInForce:
    from ...policy.parsing import starter_text
    from ...policy.saved import misnamed_policy, read_policy, starter_policy

    layout.require_home(call.catalog.home)
    call.catalog.check_homes()
    path = call.catalog.home / places.POLICY if given is None else Path(given)
    if given is None and not disk.exists(path):
        if advice := misnamed_policy(call.catalog.home):
            call.job.warn(advice)
        return PolicyInForce(starter_policy(), starter_text(language), str(path), is_starter=True)
    try:
        return PolicyInForce(*read_policy(path), str(path), is_starter=False)
    except FileNotFoundError:
        raise NotFound(notice("policy.absent", path=path)) from None


@service
def policy(call: Call, path: PathName | None = None, *, language: Language = "en") -> PolicyInForce:
    """The policy in a file, by default the home's own. `requests.Clean` takes it. `language` is the starter's."""
    return policy_in_force(call, path, language)


@service
def policy_verdicts(call: Call, policy: Policy) -> PolicyVerdicts:
    """Why the policy would take or keep each conversation."""
    from ...executor.actions import clean
    from ...policy.slips import slips_in

    request = requests.Clean(policy)
    with call.reading(clean.ACTION.scope(request), for_decisions=True) as connection:
        verdicts = clean.judge(connection, request)
        columns = columns_of(connection)
        for slip in slips_in(connection, policy):
            call.job.warn(notice("policy.correct_first", slip=slip))
        for warning in warnings_about(connection, policy, verdicts):
            call.job.warn(warning)
    return PolicyVerdicts(columns, verdicts)


@service
def write_starter_policy(call: Call, *, language: Language = "en") -> PolicyInForce:
    """Give the home a commented policy that takes only reversible steps, unless it has one."""
    from ...executor import applying, planning
    from ...policy.parsing import starter_text

    layout.require_home(call.catalog.home)
    if os.path.lexists(paths.for_disk(path := call.catalog.home / places.POLICY)):
        raise Refused(notice("policy.exists", path=path))
    plan = planning.make_plan(call.catalog, requests.SavePolicy(starter_text(language), replaces=""))
    for result in applying.apply_plan(call.catalog, plan).results:
        if result.outcome not in ("done", "already_done"):
            raise Refused(notice("policy.not_written", path=path, cause=result.notice))
    return policy_in_force(call)


def draft_to_clean_by(context: Context, text: str) -> requests.Clean:
    """A draft stands in for the saved policy, so it too no longer holds once another has been saved."""
    try:
        saved = policy(context).policy
    except BadInput:  # the draft may be its correction
        saved = None
    return requests.Clean(policy_from_text(text), saved=saved)


def policy_from_text(text: str) -> Policy:
    from ...policy.parsing import parse_policy

    return parse_policy(text.encode(), notice("policy.as_typed"))


@service
def policy_text(call: Call) -> PolicyText:
    """What an editor starts from, even if it is no valid policy."""
    from ...executor.disk import in_place
    from ...policy.parsing import starter_text

    call.catalog.check_homes()
    text = in_place.policy_text(call.catalog.home)
    shown = starter_text() if text is None else text.removeprefix("\ufeff")
    with suppress(BadInput, OSError):  # it may be UTF-16
        shown = user_files.read_text(paths.on_disk(call.catalog.home, places.POLICY), notice("policy.it"))
    return PolicyText(shown, str(call.catalog.home / places.POLICY), is_starter=text is None)
