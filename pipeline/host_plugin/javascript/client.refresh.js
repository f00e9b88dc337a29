// Has the host read its list of conversations again after every change that dshdb makes.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.refresh.js',
  factory() {
    const RETRY_MS = 3_000

    function start(ctx, { ask, changes }) {
      let seen = null
      let following = null

      async function follow(signal) {
        while (!signal.aborted) {
          try {
            const { mark, ...state } = await ask('changes', { after: seen }, signal)
            if (mark !== seen) {
              changes.set(state)
              // The first call may join a listing that began before the change.
              await ctx.sessions.refresh()
              if (seen) await ctx.sessions.refresh()
            }
            seen = mark
          } catch {
            await new Promise((resolve) => setTimeout(resolve, RETRY_MS)) // the host may be restarting
          }
        }
      }

      // A browser allows six connections to the host, so tabs in the background must not each hold one.
      function followIfVisible() {
        following?.abort()
        following = new AbortController()
        if (!document.hidden) follow(following.signal)
      }

      ctx.effect(() => {
        followIfVisible()
        document.addEventListener('visibilitychange', followIfVisible)
        return () => {
          document.removeEventListener('visibilitychange', followIfVisible)
          following.abort()
        }
      })
    }

    return { services: ['sessions'], start }
  },
})
