// Leaves a conversation that was closed while it was on screen. The host would go on showing it, with no way to write.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.leave.js',
  factory(require) {
    const { useEffect } = require('react')

    function start(ctx, { changes }) {
      const onScreen = () => Object.values(ctx.sessions.list.getSnapshot().byId).find((each) => each.retainedBy.mainView)
      let shown
      let seen
      let toLeave

      // It draws nothing. It waits while another panel is open, since leaving would close that panel.
      function Leaver({ usePanelInfo }) {
        const closed = changes.use()?.closed
        const isInPanel = usePanelInfo((info) => Boolean(info.activePanelId))
        useEffect(() => {
          if (seen && closed?.[shown] !== seen[shown]) toLeave = shown
          seen = closed
          if (isInPanel) return
          if (toLeave && toLeave === shown) ctx.uiWorkspace.startSession()
          toLeave = undefined
        }, [closed, isInPanel])
        return null
      }

      // Closing takes the conversation out of the list, so the last one that was on screen is remembered.
      const noteShown = () => {
        shown = onScreen()?.id ?? shown
      }
      noteShown()
      ctx.effect(() => ctx.sessions.list.subscribe(noteShown))
      const seat = { name: 'shell.overlay', id: 'dshdb.leave' }
      ctx.slots.inject(seat.name, () => ctx.slots.register(seat, Leaver))
    }

    return { services: ['slots', 'sessions', 'uiWorkspace'], start }
  },
})
