// The plugin's entry in the host's process.
//
// The host exits on any unhandled error, so every callback in these files catches its own. Each part waits for the
// services that it needs, and a part that cannot start leaves the others running.
import { followJournal, noteWaitingDeletes } from './journal.js'
import { openLink } from './link.js'
import { Releaser } from './release.js'
import { addRoutes } from './routes.js'
import { Server } from './server.js'
import { addSideChat } from './side-chat.js'
import { placeSessions } from './workspaces.js'

export const name = 'dshdb'

export function apply(ctx, config) {
  const warn = (error) => console.warn(`dshdb: ${error?.message ?? error}`)
  const part = (services, start) =>
    ctx.inject(['dshHomePath', ...services], (scope) => {
      try {
        start(scope, scope.dshHomePath())
      } catch (error) {
        warn(error)
      }
    })

  const releaser = new Releaser()
  part(['agents'], (scope) => releaser.catchHandles(scope))
  part(['workspaceRegistry'], (scope, home) => openLink(scope, home, releaser, warn))
  part(['connection', 'llm', 'sessions', 'agentDefaultModel'], (scope, home) => addSideChat(scope, home, warn))
  part(['workspaceRegistry', 'connection', 'webServer'], (scope, home) => {
    // The server listens on loopback, so only a page on this machine can show it in a frame.
    const origins = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${scope.webServer.port}`).origin)
    const server = new Server(config, home, origins)
    scope.effect(() => () => server.stop())

    const waitingDeletes = new Set()
    async function onFinished(operations, { isPast }) {
      noteWaitingDeletes(waitingDeletes, operations)
      if (waitingDeletes.size) server.address().catch(warn) // only a running server carries them out
      await placeSessions(scope, operations, { isPast }, warn).catch(warn)
    }
    const journal = followJournal(scope, home, onFinished, warn)
    scope.effect(() => {
      releaser.on('closed', journal.announce)
      return () => releaser.off('closed', journal.announce)
    })
    async function changesAfter(seen, signal) {
      const mark = await journal.markAfter(seen, signal)
      return { mark, waiting: [...waitingDeletes], closed: releaser.closed }
    }
    addRoutes(scope, server, changesAfter)
  })
}
