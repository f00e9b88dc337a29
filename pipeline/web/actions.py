"""What a plan can be asked for over HTTP. Unlike the executor's requests, none of these can name a path."""

from typing import Annotated

from msgspec import Meta

from ..service.cleanup import policies, policy_keys
from ..service.cleanup.changes import requests
from ..units import parse_age
from .routing import Asked
from .typed_input import Keys, Text, parsed
from .user_state import UserState

PolicyText = Annotated[str, Meta(max_length=100_000, description="A policy, as TOML.")]


class Action(Asked, tag_field="action"):
    pass


class OnKeys(Action):
    keys: Keys


class Delete(OnKeys, tag="delete"):
    permanent: bool = False
    backup: bool = False
    when_closed: Annotated[bool, Meta(description="What a host holds goes to the trash once it is free.")] = False
    release: Annotated[bool, Meta(description="A host with the plugin first closes what is idle.")] = False
    offer_release: Annotated[bool, Meta(description="Plan with `release` if that helps. The plan says so.")] = False


class CancelDelete(OnKeys, tag="cancel-delete"):
    pass


class Restore(OnKeys, tag="restore"):
    pass


class Purge(OnKeys, tag="purge"):
    pass


class Pin(OnKeys, tag="pin"):
    pass


class Unpin(OnKeys, tag="unpin"):
    pass


class Archive(OnKeys, tag="archive"):
    pass


class Unarchive(OnKeys, tag="unarchive"):
    pass


class Tag(OnKeys, tag="tag"):
    tag: Text


class Untag(OnKeys, tag="untag"):
    tag: Text


class Compress(OnKeys, tag="compress"):
    pass


class Repair(Action, tag="repair"):
    keys: Keys | None = None
    every: Annotated[bool, Meta(description="Every damaged log.")] = False


class EmptyTrash(Action, tag="empty-trash"):
    older_than: Annotated[str, Meta(max_length=100, description="Such as 30d.")] | None = None
    source: Text = "local"


class CollectAttachments(Action, tag="gc-attachments"):
    pass


class Clean(Action, tag="clean"):
    """Without a policy, the home's own applies, or else the starter.

    With `replaces`, the text that was edited, it is refused if the home's policy is by now another.
    """

    policy: PolicyText | None = None
    replaces: PolicyText | None = None


class SavePolicy(Action, tag="save-policy"):
    """With `replaces`, the text that was edited, it is blocked if the policy is by now another."""

    policy: PolicyText
    replaces: PolicyText | None = None


class Undo(Action, tag="undo"):
    run: Text | None = None


class Import(Action, tag="import"):
    uploads: Annotated[list[Text], Meta(min_length=1, max_length=20)]
    skip_existing: bool = False
    update: Annotated[bool, Meta(description="A conversation that went on elsewhere is brought up to date.")] = False
    source: Text = "local"


class Move(Action, tag="move"):
    """A project folder has another path. Both paths are only noted in the home; nothing is written to either."""

    old: Text
    new: Text
    source: Text = "local"


AnyAction = (
    Delete
    | CancelDelete
    | Restore
    | Purge
    | Pin
    | Unpin
    | Archive
    | Unarchive
    | Tag
    | Untag
    | Compress
    | Repair
    | EmptyTrash
    | CollectAttachments
    | Clean
    | SavePolicy
    | Undo
    | Import
    | Move
)
_FLAGS: dict[type, requests.FlagVerb] = {Pin: "pin", Unpin: "unpin", Archive: "archive", Unarchive: "unarchive"}


def request_for(user: UserState, action: AnyAction) -> requests.AnyRequest:
    keys = tuple(action.keys) if isinstance(action, OnKeys) else ()
    if isinstance(action, Clean) and action.replaces is not None:
        policy_keys.require_saved(user.follower.strict_context(), action.replaces)
    match action:
        case Delete():
            disposal = requests.Disposal(backup=action.backup, permanent=action.permanent)
            return requests.Delete(keys, True, disposal, action.when_closed, action.release)
        case CancelDelete():
            return requests.CancelDelete(keys, True)
        case Restore():
            return requests.Restore(keys, True)
        case Purge():
            return requests.Purge(keys, True)
        case Pin() | Unpin() | Archive() | Unarchive():
            return requests.Flag(keys, True, _FLAGS[type(action)])
        case Tag() | Untag():
            return requests.Tag(keys, True, action.tag, "tag" if isinstance(action, Tag) else "untag")
        case Compress():
            return requests.Compress(keys, True)
        case Repair():
            return requests.Repair(tuple(action.keys or ()), True, action.every)
        case EmptyTrash():
            return requests.EmptyTrash(parsed(parse_age, action.older_than), action.source)
        case CollectAttachments():
            return requests.CollectAttachments()
        case Clean():
            if action.policy is None:
                return requests.Clean(policies.policy(user.follower.strict_context()).policy)
            return policies.draft_to_clean_by(user.follower.strict_context(), action.policy)
        case SavePolicy():
            return requests.SavePolicy(action.policy, action.replaces)
        case Undo():
            return requests.Undo(action.run)
        case Import():
            uploads = list(map(user.upload, action.uploads))
            files, names = tuple(str(each.path) for each in uploads), tuple(each.name for each in uploads)
            return requests.Import(files, (), action.skip_existing, action.source, names, action.update)
        case Move():
            return requests.Move(action.old, action.new, action.source)
