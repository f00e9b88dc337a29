// Puts restored and imported conversations where dshdb's journal says. dshdb cannot edit the index while a host runs.

export async function placeSessions(registry, operations, warn) {
  const lastEdits = new Map(operations.flatMap(({ edits = [] }) => edits).map((edit) => [edit.session_id, edit]))
  for (const { verb, session_id: sessionId, place = {} } of lastEdits.values()) {
    if (verb === 'place') await placeSession(registry, sessionId, place).catch(warn)
  }
}

async function placeSession(registry, sessionId, { workspace_id: workspaceId, position = 0, before, pinned, archived }) {
  const workspace = registry.get(workspaceId)
  if (!workspace || workspace.sessionIds.includes(sessionId)) return
  await workspace.attachSession(sessionId)
  // If the host started while the conversation was in the trash, the first call only drops its stale entry.
  if (!workspace.sessionIds.includes(sessionId)) await workspace.attachSession(sessionId)
  // Its old neighbour keeps the order when conversations come back in several steps. An empty one means last.
  const others = workspace.sessionIds.filter((id) => id !== sessionId)
  const next = others.includes(before) ? before : others[position]
  await workspace.insertSessionBefore(sessionId, before === '' ? undefined : next)
  if (archived !== undefined) await registry.archiveSession(sessionId)
  else if (pinned !== undefined) await registry.pinSession(sessionId)
}
