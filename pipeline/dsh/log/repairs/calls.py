"""Gives each tool call of a step an id of its own, an answer that asks for it, and a result."""

from collections import defaultdict
from dataclasses import dataclass

from .report import Report, refusal
from .rows import Json, Row, added, blocks_in

# The host accepts a result for a call that never started only with this very sentence.
_NOT_STARTED = (
    "The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed."
)
_OUTCOME_UNKNOWN = "The log holds no result for this tool call, so it is not known whether the call took effect."
_LOST_CALL = {"name": "lost_tool_call", "arguments": "{}"}
_CALL_MEMBERS = ("callId", "rootCallId", "parentCallId")


@dataclass
class _Call:
    logged_id: str
    block: Json
    started: Row | None = None


class Calls:
    def __init__(self, version: int, report: Report) -> None:
        self._version, self._report = version, report
        self._route = {"provider": "unknown", "model": "unknown"}
        self._used_ids: set[str] = set()
        self._renamed_results: dict[int | None, str] = {}  # by seq, for the copies that pruning logs later
        self._open: list[_Call] = []

    def mended(self, step: list[Row], has_loss: bool) -> list[Row]:
        """`step` is one step from its start, or some rows between steps."""
        self._open = []
        rows: list[Row] = []
        for place, row in enumerate(step):
            if row.type == "request/header":
                self._route = {name: row.data["header"]["config"][name] for name in self._route}
            elif row.type == "assistant/message":
                self._ask(row, rows)
            elif row.type == "tool/result" and row.replaces:
                if new_id := self._renamed_results.get(next(row.cited(), -1)):
                    self._rename_result(row, new_id)
            elif row.type in ("tool/call", "tool/result"):
                if has_loss and not self._open_calls(_id_in(row)):
                    rows.append(self._answer_for(step[place:]))
                rows += self._start(row) if row.type == "tool/call" else self._finish(row, has_loss)
            elif row.type == "step/end":
                rows += [self._missing_result(call, row) for call in self._open]
            elif not row.is_a_plugins:
                self._follow_running_call(row)
            rows.append(row)
        return rows

    def _open_calls(self, logged_id: str) -> list[_Call]:
        return [call for call in self._open if call.logged_id == logged_id]

    def _ask(self, answer: Row, earlier: list[Row]) -> None:
        blocks = [block for block in blocks_in(answer.message["content"]) if block.get("type") == "tool-call"]
        for place, block in enumerate(blocks):
            logged_id = block.get("id") or ""
            if not logged_id or logged_id in self._used_ids:
                streamed = _streamed_calls(answer, earlier)
                if len(streamed) not in (0, len(blocks)):
                    raise refusal("calls")
                self._rename(block, streamed[place] if streamed else [], answer)
            self._used_ids.add(block["id"])
            self._open.append(_Call(logged_id, block))

    def _rename(self, block: Json, pieces: list[Json], answer: Row) -> None:
        base = block.get("id") or next((piece["id"] for piece in pieces if piece.get("id")), f"call_{answer.seq}")
        new_id, number = base, 1
        while new_id in self._used_ids:
            number += 1
            new_id = f"{base}_{number}"
        for holder in (block, *pieces):
            holder["id"] = new_id
        self._report.changes["call_ids"] += 1

    def _start(self, row: Row) -> list[Row]:
        for call in self._open_calls(_id_in(row)):
            if not call.started and all(call.block[name] == row.data[name] for name in ("name", "arguments")):
                call.started, row.data["callId"] = row, call.block["id"]
                return []
        raise refusal("calls")

    def _finish(self, result: Row, has_loss: bool) -> list[Row]:
        """Returns the call's start, if that was lost."""
        calls, cited = self._open_calls(_id_in(result)), set(result.cited())
        started = [call for call in calls if call.started]
        candidates = [call for call in started if call.started and call.started.seq in cited] or started or calls[:1]
        if len(candidates) != 1:
            raise refusal("calls")
        (call,) = candidates
        self._open.remove(call)
        if call.block["id"] != call.logged_id:
            self._rename_result(result, call.block["id"])
        if call.started or not has_loss or result.data.get("error", {}).get("code") == "TOOL_NOT_STARTED":
            return []
        facts = {"callId": call.block["id"], "name": call.block["name"], "arguments": call.block["arguments"]}
        result.cites = added("tool/call", result.time, _place_of(result) | facts)
        return [result.cites]

    def _rename_result(self, result: Row, new_id: str) -> None:
        message = result.message
        old_id, message["source"]["callId"] = _id_in(result), new_id
        (message if self._version >= 4 else message["content"][0])["toolCallId"] = new_id
        message["id"] = message["id"].replace(f"-tool-result-{old_id}-", f"-tool-result-{new_id}-")
        self._renamed_results[result.seq] = new_id

    def _follow_running_call(self, row: Row) -> None:
        """Nested calls and approvals name the call that they belong to."""
        for name in _CALL_MEMBERS if self._open else ():
            running = [call for call in self._open if call.started and call.logged_id == row.data.get(name)]
            if running:
                row.data[name] = running[-1].block["id"]

    def _answer_for(self, rest: list[Row]) -> Row:
        """Stands in for a lost answer. It holds no words and no usage, only the calls that the log still shows."""
        blocks: dict[str, Json] = {}
        for row in rest:
            is_call = row.type == "tool/call" or (row.type == "tool/result" and not row.replaces)
            if is_call and not self._open_calls(call_id := _id_in(row)):
                facts = {name: row.data[name] for name in _LOST_CALL} if row.type == "tool/call" else _LOST_CALL
                blocks.setdefault(call_id, {"type": "tool-call", "id": call_id, **facts})
        first = rest[0]
        message = {"id": f"rebuilt-answer-{first.seq}", "role": "assistant", "content": list(blocks.values())}
        data = _place_of(first) | {"message": message | {"source": {"kind": "model", **self._route}}}
        if self._version >= 2:
            answer = added("assistant/message", first.time, data | {"stream": []}, surfaceOp="append")
        else:
            answer = added("assistant/message", first.time, data, surfaceOp="append", sourceEventSeqs=[])
        self._ask(answer, [])
        self._report.changes["rebuild_answers"] += 1
        return answer

    def _missing_result(self, call: _Call, step_end: Row) -> Row:
        call_id, words = call.block["id"], _OUTCOME_UNKNOWN if call.started else _NOT_STARTED
        outcome = {"toolCallId": call_id, "content": [{"type": "text", "text": words}], "isError": True}
        message: Json = {"id": f"interrupted-tool-result-{call_id}-", "source": {"kind": "tool", "callId": call_id}}
        if self._version >= 4:
            message |= {"role": "tool", **outcome}
        else:
            message |= {"role": "user", "content": [{"type": "tool-result", **outcome}]}
        if call.started:
            error = {"name": "ToolOutcomeUnknownError", "code": "TOOL_OUTCOME_UNKNOWN"}
        else:
            error = {"name": "ToolNotStartedError", "code": "TOOL_NOT_STARTED"}
        data = _place_of(step_end) | {"message": message, "error": error}
        result = added("tool/result", step_end.time, data, surfaceOp="append")
        result.cites = call.started
        self._report.changes["add_results"] += 1
        return result


def _place_of(row: Row) -> Json:
    return {"turn": row.data["turn"], "step": row.data["step"]}


def _id_in(row: Row) -> str:
    return str((row.data if row.type == "tool/call" else row.message["source"]).get("callId") or "")


def _streamed_calls(answer: Row, earlier: list[Row]) -> list[list[Json]]:
    """For each call in the answer's stream, every piece that holds its id. The host compares them with the answer."""
    cited = set(answer.cited())
    records = answer.data.get("stream") or [row.event for row in earlier if row.is_streamed and row.seq in cited]
    by_index: defaultdict[int, list[Json]] = defaultdict(list)
    for record in records:
        body = record.get("data", record)
        chunk = body.get("chunk", {})
        if record["type"] == "tool-call-chunks":
            by_index[body["index"]].append(body)
        elif chunk.get("type") == "tool-call-delta":
            by_index[chunk["index"]].append(chunk)
        elif chunk.get("type") == "block-end" and chunk["block"]["type"] == "tool-call":
            by_index[chunk["index"]].append(chunk["block"])
    return [by_index[index] for index in sorted(by_index)]
