// Gives the host the plugin's words, and shows its notices as the host shows its own.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.notices.js',
  factory(require) {
    const { createElement: h } = require('react')
    const { Toast } = require('@deepseek-ai/dsh-client-ui-primitives')
    const HOLD_MS = 6_000
    const HOLD_FOR_UNDO_MS = 15_000

    function start(ctx, { WORDS, notice }) {
      function Notice({ t }) {
        const shown = notice.use()
        if (!shown) return null
        return h(Toast, {
          key: shown.id,
          text: t(shown.word, shown.values),
          tone: shown.isSuccess ? 'success' : undefined,
          holdMs: shown.undo ? HOLD_FOR_UNDO_MS : HOLD_MS,
          actions: shown.undo && [{ prefix: ' ', label: t('undo'), onClick: shown.undo }],
          onDone: () => notice.set(null),
        })
      }

      ctx.effect(() => ctx.locale.register('dshdb', WORDS))
      const seat = { name: 'shell.overlay', id: 'dshdb.notice', locale: 'dshdb' }
      ctx.slots.inject(seat.name, () => ctx.slots.register(seat, Notice))
    }

    return { services: ['slots', 'locale'], start }
  },
})
