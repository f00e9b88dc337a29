"""A clean-up policy, and the questions that the catalog answers about one. Ages are in seconds."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from ..catalog.filters import AgeBy
from ..catalog.query import Row, as_json, column, rows, strings
from ..notices import Notice, notice
from ..units import format_size

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Seconds = Annotated[float, Meta(ge=0)]
Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]

_VERDICTS = f"from policy_verdicts(policy := $policy, orphans := {strings('orphans')})"
_PURGES = "from _policy_purges(policy := $policy)"
_COMPRESSIONS = "from _policy_compressions(policy := $policy)"
_MATCHED = "select distinct rule from _policy_rules(policy := $policy) where rule is not null"


class Rules(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A step whose keys are all None is not taken."""

    keep: Count | None = None
    older_than: Seconds | None = None
    max_size: Count | None = None
    compress_after: Seconds | None = None
    empty_trash_after: Seconds | None = None

    def sets_a_rule(self) -> bool:
        return any(getattr(self, name) is not None for name in Rules.__struct_fields__)


class WorkspaceRules(Rules, frozen=True, kw_only=True):
    match: str  # a working directory or a workspace's title, with * and ? as wildcards
    optional: bool = False  # it may fit nothing, be hidden, or leave out part of its directory


class Policy(Rules, frozen=True, kw_only=True):
    collect_orphans: bool = False
    age_by: AgeBy = "both"
    workspaces: tuple[WorkspaceRules, ...] = ()

    def is_empty(self) -> bool:
        return not (self.collect_orphans or any(rules.sets_a_rule() for rules in (self, *self.workspaces)))

    def empties_trash(self) -> bool:
        return any(rules.empty_trash_after is not None for rules in (self, *self.workspaces))

    def compresses(self) -> bool:
        return any(rules.compress_after is not None for rules in (self, *self.workspaces))


def judge_policy(connection: "DuckDBPyConnection", policy: Policy, orphans: list[str]) -> list[Row]:
    """Every conversation outside the trash, with its reason. `orphans` are the keys of the orphaned subagents."""
    return rows(connection, _VERDICTS, policy=as_json(policy), orphans=orphans)


def policy_purges(connection: "DuckDBPyConnection", policy: Policy) -> list[Row]:
    return rows(connection, _PURGES, policy=as_json(policy)) if policy.empties_trash() else []


def policy_compressions(connection: "DuckDBPyConnection", policy: Policy) -> list[str]:
    return column(connection, _COMPRESSIONS, policy=as_json(policy)) if policy.compresses() else []


def warnings_about(connection: "DuckDBPyConnection", policy: Policy, verdicts: list[Row]) -> list[Notice]:
    matched = column(connection, _MATCHED, policy=as_json(policy)) if policy.workspaces else []
    warnings = [
        notice("policy.unused_rule", rule=rules.match)
        for rules in policy.workspaces
        if rules.match not in matched and not rules.optional
    ]
    for rule, limit, staying in {(row["size_rule"], row["max_size"], row["staying_bytes"]): None for row in verdicts}:
        if limit is not None and staying > limit:
            what = notice("policy.sessions_of", rule=rule) if rule else notice("policy.sessions")
            warnings.append(
                notice("policy.will_not_fit", what=what, staying=format_size(staying), limit=format_size(limit))
            )
    if count := sum(row["keep_reason"] == "file_time" for row in verdicts):
        warnings.append(notice("policy.file_times_keep", count=count))
    if policy.age_by == "both":
        by_activity = policy_compressions(connection, replace(policy, age_by="activity"))
        if count := len(by_activity) - len(policy_compressions(connection, policy)):
            warnings.append(notice("policy.file_times_keep_logs", count=count))
    return warnings
