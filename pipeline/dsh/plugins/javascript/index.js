// The plugin's entry in the host's process.
//
// The host exits on any unhandled error, so every callback in these files catches its own. Each part waits for the
// services that it needs, and a part that cannot start leaves the others running.
import { followJournal } from './journal.js'
import { openLink } from './link.js'
import { addRoutes } from './routes.js'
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
    const changes = followJournal(scope, home, (edits) => placeSessions(scope.workspaceRegistry, edits, warn), warn)
    addRoutes(scope, home, config, changes)
  })
}
