// History in the sidebar: dshdb's window in a frame, and the messages that pass between the two.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.history.js',
  factory(require) {
    const { createElement: h, useEffect, useRef, useState } = require('react')
    const { Button, IconDatabaseOutlineRegular } = require('@deepseek-ai/dsh-client-ui-primitives')
    const FRAME = { display: 'block', width: '100%', height: '100%', border: 0 }
    const CENTRED = { display: 'grid', placeContent: 'center', justifyItems: 'center', gap: 12, height: '100%' }
    const DETAIL = { maxWidth: '70ch', whiteSpace: 'pre-wrap', color: 'var(--dsw-alias-label-secondary)' }

    function start(ctx, { ask, languageOf, notice, quote, showComposer, sideChat, warn, wordsOf }) {
      const look = () => ({
        theme: ctx.theme.getTheme().active.colorScheme,
        lang: languageOf(ctx),
      })

      async function frameAddress() {
        const address = new URL((await ask('window')).url)
        const settings = { embed: 1, ...look(), parent: location.origin }
        for (const [name, value] of Object.entries(settings)) address.searchParams.set(name, value)
        return address
      }

      async function open(sessionId) {
        await ctx.sessions.refresh()
        const { archivedSessionIds } = ctx.workspaces.list.getSnapshot()
        if (!ctx.sessions.list.getSnapshot().ids.includes(sessionId)) notice.set({ word: 'notListed' })
        else if (archivedSessionIds.includes(sessionId)) notice.set({ word: 'archived' })
        else ctx.uiWorkspace.openSession(sessionId)
      }

      function quoteInComposer(passage) {
        quote.set(passage)
        showComposer(ctx)
      }

      function Frame({ address, title }) {
        const frame = useRef(null)
        const tellLook = () =>
          frame.current?.contentWindow?.postMessage({ source: 'dsh', type: 'look', ...look() }, address.origin)

        function onMessage({ origin, source, data }) {
          if (origin !== address.origin || source !== frame.current?.contentWindow || data?.source !== 'dshdb') return
          if (data.type === 'open' && typeof data.sessionId === 'string') open(data.sessionId).catch(warn)
          if (data.type === 'quote' && typeof data.text === 'string') quoteInComposer(data)
          if (data.type === 'ask' && typeof data.text === 'string') sideChat.set(data)
        }

        useEffect(() => {
          const stops = [ctx.on('theme/change', tellLook), ctx.locale.subscribe(tellLook)]
          window.addEventListener('message', onMessage)
          return () => {
            stops.forEach((stop) => stop())
            window.removeEventListener('message', onMessage)
          }
        }, [address])
        const attributes = { src: address.href, title, style: FRAME, allow: 'clipboard-write' }
        return h('iframe', { ...attributes, ref: frame, onLoad: tellLook })
      }

      function Panel({ t }) {
        const [{ address, error }, setState] = useState({})
        const connect = () => {
          setState({})
          frameAddress().then((address) => setState({ address }), (error) => setState({ error }))
        }
        useEffect(connect, [])
        if (address) return h(Frame, { address, title: t('history') })
        if (!error) return h('div', { style: CENTRED, role: 'status' }, t('starting'))
        if (error.type === 'not_local') return h('div', { style: CENTRED, role: 'alert' }, t('not_local'))
        return h(
          'div',
          { style: CENTRED, role: 'alert' },
          t(error.type === 'not_started' ? 'not_started' : 'failed'),
          h('code', { style: DETAIL }, wordsOf(ctx, error)),
          h(Button, { variant: 'outline', onClick: connect }, t('retry')),
        )
      }

      const add = (seat, view) => ctx.slots.inject(seat.name, () => ctx.slots.register(seat, view))
      const label = () => ctx.locale.bind('dshdb')('history')
      const Icon = ({ size }) => h(IconDatabaseOutlineRegular, { size })
      add({ name: 'main', key: 'dshdb', locale: 'dshdb' }, Panel)
      add({ name: 'sidebar.panellist', id: 'dshdb', order: 20, label }, Icon)
    }

    return { services: ['slots', 'locale', 'theme', 'layout', 'sessions', 'workspaces', 'uiWorkspace'], start }
  },
})
