"""The events of formats 0 to 2. The host migrates such a log only if each has exactly these members."""

from .shapes import (
    OpenRecord,
    Record,
    Shape,
    Variants,
    anything,
    array,
    count,
    duration,
    flag,
    integer,
    name,
    positive,
    text,
    true,
)

_STEP: dict[str, Shape] = {"turn": count, "step": count}
_USAGE = Record(
    inputTokens=count,
    outputTokens=count,
    totalTokens_=count,
    cacheReadTokens_=count,
    cacheWriteTokens_=count,
    reasoningTokens_=count,
)
_FAILURE = Record(message=name, code=name, status_=integer, providerRetryAfterMs_=duration, requestId_=name)
_IMAGE = Record(
    attachmentId=name,
    mediaType={"image/png", "image/jpeg", "image/webp", "image/gif"},
    bytes=count,
    width=positive,
    height=positive,
    name_=text,
    originalDimensions_=Record(width=positive, height=positive),
)
_BLOCK = Variants(
    "type",
    {
        "text": Record(type=name, text=text),
        "reasoning": Record(type=name, text=text),
        "image": Record(type=name, attachment=_IMAGE),
        "file": Record(type=name, attachment=Record(attachmentId=name, name=text, bytes=count)),
        "tool-call": Record(type=name, id=name, name=name, arguments=text),
    },
    otherwise=OpenRecord(type={"tool-result"}),
)
_BLOCK.shapes["tool-result"] = Record(type=name, toolCallId=name, content=[_BLOCK], isError_=flag)

_RELAYED = Record(kind=name, form={"relay"}, senderSessionId=name)
SOURCES: dict[str, Shape] = {
    "user": Record(kind=name, rpcId_=name, clientTimeZone_=name),
    "plugin": Record(
        kind=name, plugin=name, form_=name, sections_=array, summary_=text, compactionId_=name, sourceCommandId_=name
    ),
    "model": Record(kind=name, provider=name, model=name, replayState_=anything),
    "tool": Record(kind=name, callId=name),
    "agent-instructions": Record(kind=name, form=name, changes=array, baseline_=true, baselineIdentity_=name),
    "session-reference": OpenRecord(),
    "team-message": Record(kind=name, teamId=name, messageId=name, senderId=name, senderName=text),
    "goal": Record(kind=name, goalId=name, revision=positive, round=count, change_=anything),
    "skill-invocation": Record(kind=name, name=name, form={"instructions"}),
    "skill-catalog": Record(kind=name, form={"catalog"}, entries=[Record(name=name, description=text)], update_=true),
    "coordinator": _RELAYED,
    "subagent-report": _RELAYED,
    "agent-message": _RELAYED,
    "subagent-settled": Record(kind=name, form={"notice"}, summary=text, senderSessionId=name),
    "webhook": OpenRecord(),
}


def _message(roles: set[str], source: Shape) -> Record:
    return Record(id=name, role=roles, content=[_BLOCK], source=source)


def _only(kind: str) -> Variants:
    return Variants("kind", {kind: SOURCES[kind]}, otherwise=OpenRecord(kind={kind}))


_PROMPT = _message({"user"}, Variants("kind", SOURCES))
_SHADOWED: dict[str, Shape] = {
    "shadowedRange": Record(start=count, end=count),
    "shadowedSeqs": [count],
    "shadowedTokenCount": count,
}
_DISPATCH: dict[str, Shape] = {
    **dict.fromkeys(("rootCallId", "parentCallId", "subCallId", "name"), name),
    "arguments": anything,
}
_TEAM: dict[str, Shape] = {"version": count, "teamId": name}
_ANSWER: dict[str, Shape] = {
    **_STEP,
    "message": _message({"assistant"}, _only("model")),
    "usage_": _USAGE,
    "interrupted_": true,
}
_CONFIG = Record(provider=name, model=name, reasoningEffort_=name, temperature_=anything, maxTokens_=count, stop_=array)

_IN_ALL: dict[str, Shape] = {
    "agent-preset/selected": Record(agentPreset=text),
    "agent/inbox/spliced": Record(
        target={"next-turn", "next-step"}, start=count, inserted=[_PROMPT], removedCount_=count, outcome_={"canceled"}
    ),
    "approval/asked": Record(id=name, toolName=name, callId_=name, reason_=text),
    "approval/decided": Record(id=name, outcome={"allowed-once", "rejected", "cancelled", "unavailable"}),
    "approval/policy": Record(policy={"ask", "never"}, source_={"delegation"}),
    "command/done": Record(commandId=name, kind={"success", "error"}, text_=text, sourceEventSeq_=count),
    "command/run": Record(commandId=name, name=name, source=Record(kind={"user"}), args_=text),
    "compaction/end": Record(compactionId_=name, turn=anything, sourceCommandId_=name, error_=text),
    "compaction/prune": Record(**_SHADOWED),
    "compaction/start": Record(compactionId_=name, turn=anything, sourceCommandId_=name),
    "compaction/summary": Record(
        **_SHADOWED,
        compactionId_=name,
        summary=[_BLOCK],
        provider=name,
        model=name,
        sourceCommandId_=name,
        maxTokens_=count,
        usage_=_USAGE,
        rawOutput_=[_BLOCK],
        llmStreamCall_=true,
    ),
    "feedback/record": Record(text=name),
    "goal/change": Record(
        kind=name,
        version=count,
        operation=name,
        **dict.fromkeys(("goal_", "roundsStarted_", "createdAt_", "updatedAt_", "cleared_", "clearedAt_"), anything),
    ),
    "hook/invoked": Record(turn=count, point=name, dialect={"claude-code", "codex"}, handlerId=name, matcher_=text),
    "hook/result": Record(
        turn=count,
        point=name,
        handlerId=name,
        decision=name,
        durationMs=duration,
        exitCode_=integer,
        stderrSummary_=text,
    ),
    "llm/retry": Record(
        **_STEP,
        retryId_=name,
        provider=name,
        mode={"normal", "always"},
        policyKey=name,
        retry=positive,
        delayMs=duration,
        failure=_FAILURE,
        maxRetries_=positive,
    ),
    "llm/retry-started": Record(**_STEP, retryId=name, retry=positive),
    "model/selection": Record(provider=name, model=name, reasoningEffort_=name),
    "permission/preset": Record(preset=name),
    "plan/mode": Record(active=flag),
    "request/context": Record(provider=name, model=name, contextWindow_=positive),
    "request/header": Record(
        header=Record(config=_CONFIG, adapterDefaults_=anything, system_=text, tools_=array, messagePrefix_=array),
        reason={"initial", "resume", "change", "series"},
        startsSeries_=true,
    ),
    "sandbox/mode": Record(mode={"read-only", "workspace-write", "danger-full-access"}, source_={"delegation"}),
    "schedule/change": Record(version=count, operation=name, schedule_=anything, id_=name, acceptedAt_=anything),
    "session-log-deepseek/delivery-accepted": Record(sessionId=name, throughSeq=count, sessionFormatVersion_=count),
    "session/title": Record(title=name, messageSeqs=[count], source=OpenRecord(kind=name)),
    "session/title-llm-request": Record(
        titleProvider=name,
        messageSeqs=[count],
        route=Record(provider=name, model=name),
        system=text,
        messages=[_message({"system", "user", "assistant"}, Variants("kind", SOURCES))],
        maxTokens=positive,
    ),
    "step/end": Record(**_STEP),
    "step/start": Record(**_STEP),
    "subagent/descriptor": Record(
        mode={"one-shot", "continuable"},
        version=count,
        provider=name,
        label_=text,
        toolFilter_=Record(allow_=[name], deny_=[name]),
        **dict.fromkeys(("agentProvider_", "agentModel_", "agentReasoningEffort_", "persona_"), name),
    ),
    "subagent/model-selection-policy": Record(allowedModels=[Record(provider=name, model=name)]),
    "team/member": Record(**_TEAM, member=OpenRecord()),
    "team/message/delivered": Record(**_TEAM, messageId=name, targetId=name),
    "team/message/queued": Record(**_TEAM, message=OpenRecord(content=[_BLOCK])),
    "team/task": Record(**_TEAM, task=OpenRecord()),
    "todo/write": Record(todos=[Record(content=text, status={"pending", "in_progress", "completed"})]),
    "tool-workflow/agent-end": Record(runId=name, seq=positive, outcome={"completed", "failed", "cancelled"}),
    "tool-workflow/agent-start": Record(runId=name, seq=positive, label=text, childId=name, phase_=text),
    "tool-workflow/run-end": Record(runId=name, stopReason={"completed", "cancelled", "error"}),
    "tool-workflow/run-start": Record(runId=name, name=name),
    "tool/call": Record(**_STEP, callId=name, name=name, arguments=text),
    "tool/code-dispatch": Record(**_DISPATCH, isError=flag, content=[_BLOCK]),
    "tool/code-dispatch-start": Record(**_DISPATCH),
    "tool/result": Record(
        **_STEP, message=_message({"user"}, _only("tool")), error_=Record(name=name, code=name), meta_=anything
    ),
    "turn/end": Record(turn=count, reason=OpenRecord(kind=name)),
    "turn/start": Record(turn=count, trigger_=anything),
    "user/message": _PROMPT,
    "web/deepseek-search-llm-request": Record(endpoint=name, apiVersion=name, body=OpenRecord()),
}

FORMAT_0: dict[str, Shape] = _IN_ALL | {
    "assistant/chunk": anything,
    "assistant/message": Record(**_ANSWER),
    "session/end-seed": Record(),
}
FORMAT_2: dict[str, Shape] = _IN_ALL | {
    "assistant/attempt": Record(**_STEP, stream=array),
    "assistant/message": Record(**_ANSWER, stream=array),
    "feedback/message-delete": Record(sessionId=text, messageId=text),
    "feedback/message-put": Record(sessionId=text, item=OpenRecord()),
    "session/end-seed": Record(inherited_=true),
}
