// Puts restored and imported conversations where dshdb's journal says. dshdb cannot edit the index while a host runs.

let lastTurn = Promise.resolve()

// A call about a session that the host does not know makes it read every header again. A write to a workspace during
// that time drops, on disk, whichever member is being read. So the members are noted first, and put back afterwards.
export function keepingMembers(ctx, warn, work) {
  const turn = lastTurn.then(async () => {
    // Unlike `sessionIds`, the stored record also has a member that is being read at this moment.
    const noted = ctx.workspaceRegistry.list().map((each) => [each, each.record?.sessionIds ?? each.sessionIds])
    try {
      return await work()
    } finally {
      for (const [workspace, members] of noted) await putBack(ctx, workspace, members, warn).catch(warn)
    }
  })
  lastTurn = turn.catch(() => {})
  return turn
}

async function putBack(ctx, workspace, members, warn) {
  await workspace.detachSession('') // it detaches nothing, but waits for the writes that are under way
  const lost = members.filter((sessionId) => !isGrouped(ctx, sessionId))
  if (!lost.length) return
  const headers = await storedHeaders(ctx)
  for (const sessionId of lost.filter((each) => headers.has(each))) {
    const following = members.slice(members.indexOf(sessionId) + 1)
    await attach(workspace, sessionId, (present) => following.find((each) => present.includes(each))).catch(warn)
  }
}

// `isPast` operations were made before the plugin started, perhaps while a host kept dshdb from writing the index.
export async function placeSessions(ctx, operations, { isPast }, warn) {
  const lastEdits = new Map(operations.flatMap(({ edits = [] }) => edits).map((edit) => [edit.session_id, edit]))
  const placings = [...lastEdits.values()].filter(({ verb, place }) => verb === 'place' && place?.workspace_id)
  const ungrouped = placings.filter((edit) => !isGrouped(ctx, edit.session_id))
  if (!(isPast ? ungrouped : placings).length) return
  const headers = await storedHeaders(ctx)
  await keepingMembers(ctx, warn, async () => {
    for (const { session_id: sessionId, place } of ungrouped.filter((edit) => headers.has(edit.session_id))) {
      await placeSession(ctx.workspaceRegistry, headers.get(sessionId), place, isPast).catch(warn)
    }
    // Reading the headers for one conversation makes the host count others as members again, but it tells no window.
    // Any write does, even one that changes nothing.
    for (const workspace of ctx.workspaceRegistry.list()) {
      const members = new Set(workspace.sessionIds)
      if (placings.some((edit) => members.has(edit.session_id))) await workspace.setTitle(workspace.title)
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
    const next = (present) => (before === '' ? undefined : present.includes(before) ? before : present[position])
    await attach(workspace, sessionId, next)
  }
  if (isPast && workspace.id !== workspaceId) return // the user may have changed its pin or archive long since
  if (archived !== undefined) await registry.archiveSession(sessionId)
  else if (pinned !== undefined) await registry.pinSession(sessionId)
}

// `chooseNext` picks, from the other members, the one that is to follow it.
async function attach(workspace, sessionId, chooseNext) {
  await workspace.attachSession(sessionId)
  // If the host started while the conversation was in the trash, the first call only drops its stale entry.
  if (!workspace.sessionIds.includes(sessionId)) await workspace.attachSession(sessionId)
  await workspace.insertSessionBefore(sessionId, chooseNext(workspace.sessionIds.filter((id) => id !== sessionId)))
}

async function storedHeaders(ctx) {
  return new Map((await ctx.get('sessionPersistence').list()).map(({ header }) => [header.id, header]))
}

const isGrouped = (ctx, sessionId) => ctx.workspaceRegistry.list().some((each) => each.sessionIds.includes(sessionId))
