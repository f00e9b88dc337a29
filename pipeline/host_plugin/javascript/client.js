// The plugin's entry in the host's window.
//
// The host shows no window at all if an entry fails, or waits for a service that does not exist. So this one needs
// nothing, and loads the real parts on the side, where each can fail alone.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  factory: (require) => ({
    apply(ctx) {
      const warn = (error) => console.warn('dshdb:', error)
      const load = (name) => require.async(`./client.${name}.js`)

      async function start() {
        const [{ WORDS }, { cell, ...helpers }] = await Promise.all([load('words'), load('shared')])
        const shared = { WORDS, ...helpers, warn, notice: cell(), quote: cell(), sideChat: cell(), trashing: cell(), changes: cell(), cost: cell() }
        for (const name of ['notices', 'refresh', 'history', 'quote', 'side', 'selection', 'trash', 'leave', 'cost']) {
          load(name)
            .then((part) => ctx.inject(part.services, (scope) => part.start(scope, shared)))
            .catch(warn)
        }
      }

      start().catch(warn)
    },
  }),
})
