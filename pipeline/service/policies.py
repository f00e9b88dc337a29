"""The home's clean-up policy: reading it, saying what it would do, and writing a first one."""

from pathlib import Path

from ..catalog.policy import Policy as Policy
from ..catalog.policy import warnings_about
from ..dsh import disk, layout, paths
from ..errors import NotFound
from ..executor import requests
from ..journal import places
from .context import Call, PathName, service
from .results import Answer, Rows, columns_of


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


def policy_in_force(call: Call, given: PathName | None = None) -> PolicyInForce:
    from ..catalog.policy_file import MOST_BYTES, parse_policy, starter_text

    layout.require_home(call.catalog.home)
    call.catalog.check_homes()
    path = call.catalog.home / places.POLICY if given is None else Path(given)
    if given is None and not disk.exists(path):
        _warn_of_misnamed(call, path)
        return PolicyInForce(parse_policy(starter_text().encode(), "to start from"), starter_text(), str(path), True)
    try:
        with open(paths.for_disk(path), "rb") as file:
            content = file.read(MOST_BYTES + 1)
    except FileNotFoundError:
        raise NotFound(f"there is no policy at {path}.") from None
    return PolicyInForce(parse_policy(content, str(path)), content.decode("utf-8-sig"), str(path), False)


def _warn_of_misnamed(call: Call, path: Path) -> None:
    """Notepad adds .txt to a name, and Explorer hides it."""
    for name in disk.names_in(path.parent):
        if name.lower() in (path.name, f"{path.name}.txt"):
            call.job.warn(f"{path.with_name(name)} is not used. Rename it to {path.name}.")


@service
def policy(call: Call, path: PathName | None = None) -> PolicyInForce:
    """The policy in a file, by default the home's own. `requests.Clean` takes it."""
    return policy_in_force(call, path)


@service
def policy_verdicts(call: Call, policy: Policy) -> PolicyVerdicts:
    """Why the policy would take or keep each conversation."""
    from ..executor.actions import clean

    request = requests.Clean(policy)
    with call.reading(clean.ACTION.scope(request), for_decisions=True) as connection:
        verdicts = clean.judge(connection, request)
        columns = columns_of(connection)
        for warning in warnings_about(connection, policy, verdicts):
            call.job.warn(warning)
    return PolicyVerdicts(columns, verdicts)


@service
def write_starter_policy(call: Call) -> PolicyInForce:
    """Give the home a commented policy that takes only reversible steps, unless it has one."""
    from ..catalog.policy_file import starter_text
    from ..executor.policy_file import write_first_policy

    write_first_policy(call.catalog.home, starter_text())
    return policy_in_force(call)


def policy_from_text(text: str) -> Policy:
    from ..catalog.policy_file import parse_policy

    return parse_policy(text.encode(), "as typed")


@service
def policy_text(call: Call) -> PolicyText:
    """What an editor starts from, even if it is no valid policy."""
    from ..catalog.policy_file import starter_text
    from ..executor import in_place

    call.catalog.check_homes()
    text = in_place.policy_text(call.catalog.home)
    shown = starter_text() if text is None else text.removeprefix("\ufeff")
    return PolicyText(shown, str(call.catalog.home / places.POLICY), is_starter=text is None)
