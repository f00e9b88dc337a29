// Ask and Quote, beside text that is selected in one of the host's own conversations.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.selection.js',
  factory(require) {
    const { createElement: h, useEffect, useState } = require('react')
    const { Button } = require('@deepseek-ai/dsh-client-ui-primitives')
    const ROOM = { width: 150, height: 44 }
    const BAR = {
      position: 'fixed',
      zIndex: 30,
      display: 'flex',
      padding: 2,
      border: '1px solid var(--dsw-alias-border-l3)',
      borderRadius: 12,
      background: 'var(--dsw-alias-bg-layer-2)',
      boxShadow: '0 4px 16px var(--dsw-alias-bg-mask-2)',
      pointerEvents: 'auto',
    }

    const clamp = (value, most) => Math.max(0, Math.min(value, most))

    // The selected text, its conversation, and a place for the buttons below it. Null if it is in no conversation.
    function selected() {
      const selection = getSelection()
      if (selection.isCollapsed) return null
      const range = selection.getRangeAt(0)
      const start = range.startContainer instanceof Element ? range.startContainer : range.startContainer.parentElement
      const conversation = start?.closest('[data-chat-flow]')?.closest('[data-conversation-session]')
      const text = conversation && selection.toString().trim()
      if (!text) return null
      const { left, bottom } = range.getBoundingClientRect()
      const place = { left: clamp(left, innerWidth - ROOM.width), top: clamp(bottom + 6, innerHeight - ROOM.height) }
      return { text, sessionId: conversation.dataset.conversationSession, place }
    }

    function useSelected() {
      const [current, setCurrent] = useState(null)
      useEffect(() => {
        const listening = new AbortController()
        const options = { capture: true, signal: listening.signal }
        const on = (name, listener) => document.addEventListener(name, listener, options)
        // While the mouse is still selecting, the buttons would get in its way.
        let isDragging = false
        const look = () => setCurrent(isDragging ? null : selected())
        on('pointerdown', () => {
          isDragging = true
        })
        for (const name of ['pointerup', 'pointercancel']) {
          on(name, () => {
            isDragging = false
            look()
          })
        }
        on('selectionchange', look)
        on('scroll', look)
        return () => listening.abort()
      }, [])
      return current
    }

    function start(ctx, { quote, sideChat }) {
      function Buttons({ t }) {
        const passage = useSelected()
        if (!passage) return null
        const { text, sessionId, place } = passage
        function button(word, act) {
          function onClick() {
            getSelection().removeAllRanges()
            act()
          }
          return h(Button, { size: 'sm', variant: 'ghost', onClick }, t(word))
        }
        // Pressing the mouse button would otherwise end the selection before the click.
        const onMouseDown = (event) => event.preventDefault()
        return h(
          'div',
          { role: 'toolbar', 'aria-label': t('selection'), style: { ...BAR, ...place }, onMouseDown },
          button('ask', () => sideChat.set({ text, sessionId, isInHome: true })),
          button('quote', () => quote.set({ text })),
        )
      }

      const seat = { name: 'shell.overlay', id: 'dshdb.selection', locale: 'dshdb-side' }
      ctx.slots.inject(seat.name, () => ctx.slots.register(seat, Buttons))
    }

    return { services: ['slots', 'locale'], start }
  },
})
