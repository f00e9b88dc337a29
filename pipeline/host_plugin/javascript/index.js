// The plugin's entry in the host's process.
//
// The host exits on any unhandled error, so every callback in these files catches its own. Each part waits for the
// services that it needs, and a part that cannot start leaves the others running.
import { followJournal, noteWaitingDeletes } from './journal.js'
import { openLink } from './link.js'
import { addRoutes } from './routes.js'
import { Server } from './server.js'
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

  part(['workspaceRegistry'], (scope, home) => openLink(scope, home, warn))
  part(['workspaceRegistry', 'connection', 'webServer'], (scope, home) => {
    // The server listens on loopback, so only a page on this machine can show it in a frame.
    const origins = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${scope.webServer.port}`).origin)
    const server = new Server(config, home, origins)
    scope.effect(() => () => server.stop())

    const waitingDeletes = new Set()
    async function onFinished(operations, { isPast }) {
      noteWaitingDeletes(waitingDeletes, operations)
      if (waitingDeletes.size) server.address().catch(warn) // only a running server carries them out
      if (!isPast) await placeSessions(scope.workspaceRegistry, operations, warn)
    }
    addRoutes(scope, server, followJournal(scope, home, onFinished, warn))
  })
}
