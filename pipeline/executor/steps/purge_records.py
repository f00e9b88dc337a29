"""What the journal keeps of the sessions that are removed for good."""

from collections import defaultdict
from typing import Any

from ...catalog.query import as_json, strings
from ...dsh.workspace import IndexEdit
from ...journal.records import Purged, PurgedCall, Sweep, TagEdit
from ..requests import Collecting
from .groups import Sessions

_CHOSEN = f"session_key in (select unnest({strings('keys')}))"
_CALLS = f"""
    select session_key, epoch_ms(time), {", ".join(PurgedCall.__struct_fields__[1:])}
    from (from model_calls union all by name from _unloaded_calls) where {_CHOSEN} order by session_key, seq
"""
_DIGESTS = f"""
    select distinct session_key, digest from digest_mentions
    where {_CHOSEN} and 'sha256:' || digest in (select attachment_id from attachments) order by all
"""
_OUTPUTS = f"select distinct session_key, name from _output_mentions where {_CHOSEN} order by all"


class PurgeRecords:
    """What the journal keeps of purged sessions: their token counts, and which attachments to look at."""

    def __init__(self, sessions: Sessions, keys: list[str], collecting: Collecting) -> None:
        self._sessions, self._collecting = sessions, collecting
        chosen = {"keys": as_json([member["session_key"] for key in keys for member in sessions.group(key)])}
        self._calls: defaultdict[str, list[PurgedCall]] = defaultdict(list)
        self._digests: defaultdict[str, list[str]] = defaultdict(list)
        for key, *call in sessions.connection.execute(_CALLS, chosen).fetchall():
            self._calls[key].append(PurgedCall(*call))
        for key, digest in sessions.connection.execute(_DIGESTS, chosen).fetchall():
            self._digests[key].append(digest)
        self._outputs: defaultdict[str, list[str]] = defaultdict(list)
        for key, name in sessions.connection.execute(_OUTPUTS, chosen).fetchall():
            self._outputs[key].append(name)

    def of(self, key: str) -> dict[str, Any]:
        members, collecting = self._sessions.group(key), self._collecting
        head = self._sessions.by_key[members[0]["root_key"]]
        group = (head["session_id"], head["workspace_key"], head["workspace"])
        digests = sorted({digest for member in members for digest in self._digests[member["session_key"]]})
        outputs = sorted({name for member in members for name in self._outputs[member["session_key"]]})
        return {
            "purged": [
                Purged(
                    m["logged_id"] or m["session_id"],
                    m["created_ms"],
                    *group,
                    self._calls[m["session_key"]],
                    head["cwd"],
                )
                for m in members
            ],
            "edits": [IndexEdit("purge", member["session_id"]) for member in members],
            "tags": [
                TagEdit("untag", member["session_id"], tag)
                for member in members
                if not self._sessions.namesakes(member["session_key"])
                for tag in self._sessions.tags[member["session_key"]]
            ],
            "sweep": Sweep(digests, collecting.grace, collecting.files, collecting.linked_store, outputs),
        }
