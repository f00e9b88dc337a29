// Puts restored and imported conversations where dshdb's journal says. dshdb cannot edit the index while a host runs.

let lastTurn = Promise.resolve()

// A call about a session that the host does not know makes it read every header again. A write to a workspace during
// that time drops, on disk, whichever member is being read. So the members are noted first, and put back afterwards.
export function keepingMembers(registry, warn, work) {
  const turn = lastTurn.then(async () => {
    const noted = registry.list().map((workspace) => [workspace, workspace.sessionIds])
    try {
      return await work()
    } finally {
      for (const [workspace, members] of noted) await putBack(registry, workspace, members).catch(warn)
    }
  })
  lastTurn = turn.catch(() => {})
  return turn
}

async function putBack(registry, workspace, members) {
  let next
  for (const sessionId of members.toReversed()) {
    if (!workspace.sessionIds.includes(sessionId) && !isGrouped(registry, sessionId)) await attach(workspace, sessionId, next)
    next = sessionId
  }
}

// `isPast` operations were made before this host started, perhaps while another kept dshdb from writing the index.
export async function placeSessions(ctx, operations, { isPast }, warn) {
  const registry = ctx.workspaceRegistry
  const lastEdits = new Map(operations.flatMap(({ edits = [] }) => edits).map((edit) => [edit.session_id, edit]))
  const placings = [...lastEdits.values()].filter(({ verb, place }) => verb === 'place' && place?.workspace_id)
  const ungrouped = placings.filter((edit) => !isGrouped(registry, edit.session_id))
  // Reading the headers for one conversation makes the host count others as members again, but it tells no window.
  for (const workspace of isPast || !placings.length ? [] : registry.list()) {
    if (placings.some((edit) => workspace.sessionIds.includes(edit.session_id))) {
      await keepingMembers(registry, warn, () => tellWindows(workspace))
    }
  }
  if (!ungrouped.length) return
  const headers = new Map((await ctx.get('sessionPersistence').list()).map(({ header }) => [header.id, header]))
  const due = ungrouped.filter((edit) => headers.has(edit.session_id))
  await keepingMembers(registry, warn, async () => {
    for (const { session_id: sessionId, place } of due) {
      await placeSession(registry, headers.get(sessionId), place, isPast).catch(warn)
    }
  })
}

async function placeSession(registry, { id: sessionId, cwd }, place, isPast) {
  const { workspace_id: workspaceId, position = 0, before, pinned, archived } = place
  // A workspace that was removed and added again has another id. A directory that is gone has no workspace.
  const workspace = registry.get(workspaceId) ?? (await registry.resolveByPath(cwd).catch(() => undefined))
  if (!workspace) return
  if (!workspace.sessionIds.includes(sessionId)) {
    // Its old neighbour keeps the order when conversations come back in several steps. An empty one means last.
    const next = workspace.sessionIds.includes(before) ? before : workspace.sessionIds[position]
    await attach(workspace, sessionId, before === '' ? undefined : next)
  }
  await tellWindows(workspace)
  if (isPast && workspace.id !== workspaceId) return // the user may have changed its pin or archive long since
  if (archived !== undefined) await registry.archiveSession(sessionId)
  else if (pinned !== undefined) await registry.pinSession(sessionId)
}

async function attach(workspace, sessionId, next) {
  await workspace.attachSession(sessionId)
  // If the host started while the conversation was in the trash, the first call only drops its stale entry.
  if (!workspace.sessionIds.includes(sessionId)) await workspace.attachSession(sessionId)
  await workspace.insertSessionBefore(sessionId, next)
}

// A write that changes nothing, but makes the host send the workspace to every window.
const tellWindows = (workspace) => workspace.setTitle(workspace.title)
const isGrouped = (registry, sessionId) => registry.list().some((workspace) => workspace.sessionIds.includes(sessionId))
