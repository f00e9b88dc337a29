"""Follows the queue of prompts, whose copies bring back a prompt that was lost."""

from collections import defaultdict

from .rows import Json, Row, added

_PROMPTS = "next-turn"


class Inbox:
    def __init__(self) -> None:
        self._queues: defaultdict[str, list[Json]] = defaultdict(list)
        self._taken: list[Json] = []  # from the queue in this turn, and not yet logged as messages
        self._has_prompt = False

    def start_turn(self) -> None:
        self._taken, self._has_prompt = [], False

    def splice(self, row: Row, must_fit: bool) -> None:
        """Where events were lost or come from two hosts, the queue may be shorter than the splice expects."""
        data, queue = row.data, self._queues[row.data["target"]]
        if must_fit:
            data["start"] = min(data["start"], len(queue))
            if count := min(data.pop("removedCount", 0), len(queue) - data["start"]):
                data["removedCount"] = count
        span = slice(data["start"], data["start"] + data.get("removedCount", 0))
        if "outcome" not in data and not data["inserted"]:
            self._taken += queue[span]
            self._has_prompt |= bool(queue[span])
        queue[span] = data["inserted"]

    def deliver(self, row: Row, after_loss: bool) -> list[Row]:
        """The splices that must come before a message, lest the host run it a second time."""
        splices = []
        for target, queue in self._queues.items() if after_loss else ():
            ids = [message.get("id") for message in queue]
            if row.data.get("id") in ids:
                splices.append(self._take(target, ids.index(row.data["id"]), row.time))
        self._taken = [message for message in self._taken if message.get("id") != row.data.get("id")]
        self._has_prompt = True
        return splices

    def lost_prompts(self, time: int) -> list[Row]:
        """What the model was given, but the log no longer shows."""
        rows = []
        if not self._has_prompt and self._queues[_PROMPTS]:
            rows.append(self._take(_PROMPTS, 0, time))
        rows += [added("user/message", time, message, surfaceOp="append") for message in self._taken]
        self._taken = []
        return rows

    def _take(self, target: str, start: int, time: int) -> Row:
        row = added("agent/inbox/spliced", time, {"target": target, "start": start, "removedCount": 1, "inserted": []})
        self.splice(row, must_fit=False)
        return row
