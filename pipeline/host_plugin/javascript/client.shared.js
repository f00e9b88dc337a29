// What the parts in the window have in common: a way to the host's process, and values that they pass to each other.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.shared.js',
  factory(require) {
    const { useSyncExternalStore } = require('react')

    async function post(route, body = {}, signal = undefined) {
      const headers = { 'content-type': 'application/json', 'x-dshdb-plugin': '1' }
      const options = { method: 'POST', headers, body: JSON.stringify(body), signal }
      const response = await fetch(`api/dshdb/${route}`, options)
      if (response.ok) return response
      const answer = await response.json().catch(() => null)
      const { type, message, notice } = answer?.error ?? { message: `HTTP ${response.status}` }
      throw Object.assign(new Error(message), { type, notice })
    }

    const ask = async (route, body, signal) => (await post(route, body, signal)).json()

    // Goes back to the conversation that was on screen, or to a new one if there was none.
    function showComposer(ctx) {
      const sessions = Object.values(ctx.sessions.list.getSnapshot().byId)
      if (sessions.some((session) => session.retainedBy.mainView)) ctx.layout.selectPanel(null)
      else ctx.uiWorkspace.startSession()
    }

    const languageOf = (ctx) => (ctx.locale.getSnapshot().active.startsWith('zh') ? 'zh' : 'en')

    // What dshdb said, in the host's language. The server words its notices; any other failure has only a message.
    const wordsOf = (ctx, { notice, message }) => notice?.text[languageOf(ctx)] ?? message

    // A value that components can follow. Each one that is set has an `id` of its own, to serve as a key.
    function cell() {
      const listeners = new Set()
      let current = null
      let count = 0
      const subscribe = (listener) => {
        listeners.add(listener)
        return () => listeners.delete(listener)
      }
      return {
        use: () => useSyncExternalStore(subscribe, () => current),
        set(value) {
          current = value && { ...value, id: ++count }
          listeners.forEach((listener) => listener())
        },
      }
    }

    return { ask, cell, languageOf, post, showComposer, wordsOf }
  },
})
