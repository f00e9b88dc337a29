// Puts a passage into the composer, with its source if it is from dshdb's reader. What the user has typed there stays.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.quote.js',
  factory(require) {
    const { useEffect } = require('react')

    function quotation({ text, title, sessionKey, position, time }, t) {
      const moment = new Date(time ?? NaN)
      // Swedish is the locale that writes 2026-09-01 14:30.
      const when = moment.getTime() && moment.toLocaleString('sv', { dateStyle: 'short', timeStyle: 'short' })
      const where = Number.isInteger(position) && t('position', { position })
      const details = [title && `“${title}”`, when, sessionKey, where].filter(Boolean).join(', ')
      const source = details && `\n\n${t('source', { details })}`
      const lines = (text.trim() + source).split(/\r\n?|\n/)
      return `${lines.map((line) => `> ${line}`.trimEnd()).join('\n')}\n\n`
    }

    function start(ctx, { notice, quote }) {
      // It draws nothing. Only a component that sits in the composer is handed the means to write there.
      function Quoter({ inputActions, useInput, t }) {
        const passage = quote.use()
        const hasDraft = useInput((input) => input.draft !== '')
        useEffect(() => {
          if (!passage) return
          quote.set(null)
          const caret = inputActions.captureInsertion()
          const text = (hasDraft ? '\n\n' : '') + quotation(passage, t)
          if (!inputActions.insertText(text, { ...caret, start: caret.end })) notice.set({ word: 'notQuoted' })
        }, [passage])
        return null
      }

      const seat = { name: 'conversation.input.overlay', id: 'dshdb.quote', locale: 'dshdb' }
      ctx.slots.inject(seat.name, () => ctx.slots.register(seat, Quoter))
    }

    return { services: ['slots', 'locale'], start }
  },
})
