"""Finds the exceptions of a policy that would fail to protect what they were written for."""

import functools
from difflib import get_close_matches

from duckdb import DuckDBPyConnection

from ..catalog.query import Row, as_json, column, rows, source_home
from ..catalog.settings import LOCAL
from ..dsh.workspace import Index
from ..errors import Refused
from ..journal.state import read_journal
from ..notices import Notice, notice
from .rules import Policy

_SLIPS = "from _policy_slips(policy := $policy, former := $former)"
_REMEMBERED = "select distinct workspace_id, workspace from _remembered_calls where source = 'local'"
_DIRECTORIES = "select distinct cwd from sessions where source = 'local' and cwd is not null order by cwd"


def require_sound_exceptions(connection: DuckDBPyConnection, policy: Policy) -> None:
    if slips := slips_in(connection, policy):
        listed = functools.reduce(lambda first, then: notice("policy.slips", first=first, then=then), slips)
        raise Refused(notice("policy.not_followed", slips=listed))


def slips_in(connection: DuckDBPyConnection, policy: Policy) -> list[Notice]:
    if not policy.workspaces:
        return []
    found = rows(connection, _SLIPS, policy=as_json(policy), former=_former_places(connection))
    return [_in_words(connection, row) for row in found]


def _former_places(connection: DuckDBPyConnection) -> list[Row]:
    """Where purged and remembered conversations were. A workspace's name is its title, or else its directory."""
    home = source_home(connection, LOCAL)
    directories = {key: workspace.path for key, workspace in Index.read(home).workspaces.items()}
    purged = (session for intent in read_journal(home).committed.values() for session in intent.purged)
    places = {(session.cwd, session.workspace_key, session.workspace) for session in purged}
    places |= {(None, row["workspace_id"], row["workspace"]) for row in rows(connection, _REMEMBERED)}
    return [{"cwd": cwd or directories.get(key or "") or name, "workspace": name} for cwd, key, name in places]


def _in_words(connection: DuckDBPyConnection, slip: Row) -> Notice:
    rule, example = slip["rule"], slip["example"]
    if slip["fault"] == "hidden":
        return notice("policy.hidden", rule=rule, earlier=example)
    if slip["fault"] == "too_narrow":
        return notice("policy.too_narrow", rule=rule, count=slip["conversations"], example=example)
    directories = {_loosely(directory): directory for directory in column(connection, _DIRECTORIES)}
    nearest = get_close_matches(_loosely(slip["rule"]), directories, n=1, cutoff=0.5)
    advice = (
        notice("policy.did_you_mean", name=f"'{directories[nearest[0]]}*'")
        if nearest
        else notice("policy.check_spelling")
    )
    return notice("policy.fits_nothing", rule=rule, advice=advice)


def _loosely(path: str) -> str:
    return path.lower().replace("\\", "/").strip("/*")
