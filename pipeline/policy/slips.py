"""Finds the exceptions of a policy that would fail to protect what they were written for."""

from difflib import get_close_matches

from duckdb import DuckDBPyConnection

from ..catalog.query import Row, as_json, column, rows, source_home
from ..catalog.settings import LOCAL
from ..dsh.workspace import Index
from ..errors import Refused
from ..journal.state import read_journal
from ..units import plural
from .rules import Policy

_SLIPS = "from _policy_slips(policy := $policy, former := $former)"
_REMEMBERED = "select distinct workspace_id, workspace from _remembered_calls where source = 'local'"
_DIRECTORIES = "select distinct cwd from sessions where source = 'local' and cwd is not null order by cwd"


def require_sound_exceptions(connection: DuckDBPyConnection, policy: Policy) -> None:
    if slips := slips_in(connection, policy):
        lines = ["the policy is not followed, because it would not protect all that it is meant to:"]
        lines += [f"  {slip}" for slip in slips]
        raise Refused("\n".join([*lines, "If that is as you mean it, add optional = true to that workspace."]))


def slips_in(connection: DuckDBPyConnection, policy: Policy) -> list[str]:
    if not policy.workspaces:
        return []
    found = rows(connection, _SLIPS, policy=as_json(policy), former=_former_places(connection))
    return [f"match = '{row['rule']}' {_in_words(connection, row)}" for row in found]


def _former_places(connection: DuckDBPyConnection) -> list[Row]:
    """Where purged and remembered conversations were. A workspace's name is its title, or else its directory."""
    home = source_home(connection, LOCAL)
    directories = {key: workspace.path for key, workspace in Index.read(home).workspaces.items()}
    purged = (session for intent in read_journal(home).committed.values() for session in intent.purged)
    places = {(session.cwd, session.workspace_key, session.workspace) for session in purged}
    places |= {(None, row["workspace_id"], row["workspace"]) for row in rows(connection, _REMEMBERED)}
    return [{"cwd": cwd or directories.get(key or "") or name, "workspace": name} for cwd, key, name in places]


def _in_words(connection: DuckDBPyConnection, slip: Row) -> str:
    if slip["fault"] == "hidden":
        return f"never applies, since '{slip['example']}' stands above it and fits first. Move it above that one."
    if slip["fault"] == "too_narrow":
        return (
            f"leaves out {plural(slip['conversations'], 'conversation')}, as in {slip['example']}. "
            "To cover a directory and all below it, end its path with a * and no slash."
        )
    directories = {_loosely(directory): directory for directory in column(connection, _DIRECTORIES)}
    nearest = get_close_matches(_loosely(slip["rule"]), directories, n=1, cutoff=0.5)
    return "fits no conversation. " + (
        f"Did you mean '{directories[nearest[0]]}*'?" if nearest else "Check its spelling."
    )


def _loosely(path: str) -> str:
    return path.lower().replace("\\", "/").strip("/*")
