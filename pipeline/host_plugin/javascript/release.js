// Closes a conversation that the host holds, so that its lock is free. It never stops work that is under way.
//
// The host closes an agent through the handle that `create` or `resume` returned, and then throws that handle away.
// So the handles are caught here. An agent that was opened before the plugin loaded has none, and stays open.
import { randomUUID } from 'node:crypto'
import { EventEmitter } from 'node:events'

const CANNOT = { canRelease: false, activities: [] }

// It emits `closed` after each release.
export class Releaser extends EventEmitter {
  #ctx
  #handles = new WeakMap()
  // By session id, a value that is new with each release. It tells windows to leave that conversation.
  closed = {}

  catchHandles(ctx) {
    const agents = ctx.agents[Symbol.for('cordis.original')]
    const handles = this.#handles
    for (const name of ['create', 'resume']) {
      const original = agents[name]
      // `this` decides who owns the agent, so it is passed on.
      async function catching(...given) {
        const handle = await original.apply(this, given)
        if (handle?.agent) handles.set(handle.agent, handle)
        return handle
      }
      if (typeof original !== 'function') continue
      ctx.effect(() => {
        agents[name] = catching
        return () => {
          if (agents[name] === catching) agents[name] = original // unless another plugin has wrapped it since
        }
      })
    }
    this.#ctx = ctx
  }

  // `sessionIds` are a conversation and then its subagents.
  async holding(sessionIds) {
    const open = this.#openAgents(sessionIds)
    if (!open.length || !open.every((agent) => this.#canClose(agent))) return CANNOT
    const ask = (sessionId) => this.#ctx.waterfall('workspace/session-activity', { sessionId }, async () => [])
    const reported = (await Promise.all(sessionIds.map(ask))).flat().map(({ kind }) => String(kind))
    return stateOf(open, reported)
  }

  async release(sessionIds) {
    const holding = await this.holding(sessionIds)
    if (!holding.canRelease || holding.activities.length) return holding
    // Nothing is awaited from this last look until the closing has begun, so no work can start in between.
    const open = this.#openAgents(sessionIds)
    if (!open.every((agent) => this.#canClose(agent))) return CANNOT
    const last = stateOf(open, [])
    if (last.activities.length) return last
    if (!open.every(isFree)) return { ...last, activities: ['maintenance'] }
    try {
      await Promise.all(open.map((agent) => this.#handles.get(agent).dispose()))
    } finally {
      this.closed[sessionIds[0]] = randomUUID()
      this.emit('closed')
    }
    return last
  }

  #openAgents(sessionIds) {
    return sessionIds.map((sessionId) => this.#ctx?.agents?.get(sessionId)).filter(Boolean)
  }

  // A newer host may lack a call, and then it cannot be told whether closing is safe.
  #canClose(agent) {
    const calls = [this.#handles.get(agent)?.dispose, agent.runMaintenance]
    return calls.every((call) => typeof call === 'function') && typeof agent.inbox?.hasPending === 'boolean'
  }
}

function stateOf(agents, reported) {
  const activities = [...reported]
  if (!reported.length && agents.some((agent) => agent.status === 'running')) activities.push('turn')
  if (agents.some((agent) => agent.inbox.hasPending)) activities.push('message')
  const queued = agents.flatMap(({ inbox }) => [...(inbox.nextTurn ?? []), ...(inbox.nextStep ?? [])])
  const queuedPrompts = queued.filter((message) => message.source?.kind === 'user').length
  return { canRelease: true, activities, queuedPrompts }
}

// An agent calls itself idle while it compacts its history. Only asking for the same right shows that.
function isFree(agent) {
  try {
    agent.runMaintenance(async () => {}).catch(() => {})
    return true
  } catch {
    return false
  }
}
