"""The policy, and what it would do as it is being edited."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ...service.cleanup import changes, policies, policy_keys
from ...service.cleanup.changes import requests
from ...service.cleanup.could_go import StepTotal, step_totals
from ...service.cleanup.policy_keys import EditedPolicy
from ..actions import PolicyText
from ..routing import Answered, Asked, Routes, shaped
from ..typed_input import Limit, Offset, next_offset
from ..user_state import UserState

routes = Routes()


class Policy(Answered):
    text: str
    path: str
    is_starter: bool


@routes.add("GET", "/policy")
def policy(user: UserState) -> Policy:
    """The home's policy as it is written, or else the starter. The action `save-policy` replaces it."""
    return shaped(policies.policy_text(user.follower.strict_context()), Policy)


GeneralKey = Literal[
    "keep", "older_than", "max_size", "collect_orphans", "age_by", "compress_after", "empty_trash_after"
]


class Edit(Asked):
    policy: PolicyText
    set: dict[GeneralKey, Annotated[str, Meta(max_length=100, description="An empty text removes the key.")]] = {}


@routes.add("POST", "/policy/edit", needs_catalog=False)
def edit_policy(user: UserState, body: Edit) -> EditedPolicy:
    """A policy's text with some general keys set, and the values of them all. Nothing is saved."""
    return policy_keys.edit_policy(body.policy, {str(key): value for key, value in body.set.items()})


class Draft(Asked):
    policy: PolicyText
    kept: bool = False  # list the conversations that stay, instead of those that go
    offset: Offset = 0
    limit: Limit = 100


class Verdict(Struct):
    session_key: str
    title: str | None
    workspace: str | None
    last_active_at: datetime | None
    subagents: int
    bytes: int
    take_reason: str | None
    keep_reason: str | None
    rule: str | None


class Preview(Answered):
    steps: list[StepTotal]
    items: list[Verdict]
    total: int
    next_offset: int | None


@routes.add("POST", "/policy/preview", is_slow=True)
def preview_policy(user: UserState, body: Draft) -> Preview:
    """What each step of a policy would take, and the conversations that would go, or stay, each with its reason."""
    context, draft = user.follower.strict_context(), policies.policy_from_text(body.policy)
    planned = changes.plan(context, requests.Clean(draft))
    verdicts = [row for row in policies.policy_verdicts(context, draft).rows if bool(row["keep_reason"]) == body.kept]
    page = verdicts[body.offset : body.offset + body.limit]
    return Preview(
        steps=step_totals(planned.plan.items),
        items=shaped(page, list[Verdict]),
        total=len(verdicts),
        next_offset=next_offset(body.offset, len(page), len(verdicts)),
        notices=planned.notices,
    )
