// The open conversation's cost so far, and a line when a budget is nearly spent. Neither stands in a message's way.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.cost.js',
  factory(require) {
    const { createElement: h, useEffect } = require('react')
    const SIGNS = { USD: '$', CNY: '¥', EUR: '€' }
    const LABELS = { en: 'Cost so far, subagents included', zh: '目前的费用，含子代理' }
    const STYLE = { fontSize: 12, opacity: 0.75, padding: '0 8px', textAlign: 'center' }
    // The host writes its log a moment after it shows the tokens, and dshdb then has to read it.
    const DELAYS = [300, 2500]

    function money([currency, amount]) {
      return (SIGNS[currency] ?? `${currency} `) + (amount > 0 && amount < 0.1 ? amount.toPrecision(2) : amount.toFixed(2))
    }

    function start(ctx, { ask, cost, languageOf, warn, wordsOf }) {
      function useCost(sessionId) {
        const known = cost.use()
        return known?.sessionId === sessionId ? known : null
      }

      // This seat is there even in a blank conversation, so it is the one that asks.
      function BudgetLine({ sessionId, useProjection }) {
        const tokens = JSON.stringify(useProjection('tokenUsage'))
        const notices = useCost(sessionId)?.budget_notices ?? []
        useEffect(() => {
          const request = new AbortController()
          async function refresh() {
            const path = `/costs/${encodeURIComponent(sessionId)}`
            cost.set({ ...(await ask('call', { method: 'GET', path }, request.signal)), sessionId })
          }
          const failed = (error) => request.signal.aborted || warn(error)
          const timers = DELAYS.map((delay) => setTimeout(() => refresh().catch(failed), delay))
          return () => {
            timers.forEach(clearTimeout)
            request.abort()
          }
        }, [sessionId, tokens])
        const text = notices.map((notice) => wordsOf(ctx, { notice })).join(' ')
        return text ? h('div', { role: 'status', 'data-dshdb': 'budget', style: STYLE }, `⚠ ${text}`) : null
      }

      function Cost({ sessionId }) {
        const known = useCost(sessionId)
        const amounts = Object.entries(known?.costs ?? {}).map(money)
        if (amounts.length === 0) return null
        const text = `${known.is_partial ? '≥ ' : ''}${amounts.join(' + ')}`
        return h('span', { 'data-dshdb': 'cost', title: LABELS[languageOf(ctx)], style: STYLE }, text)
      }

      for (const [name, id, view] of [
        ['conversation.input.dock', 'dshdb.budget', BudgetLine],
        ['conversation.composer.dock', 'dshdb.cost', Cost],
      ]) {
        ctx.slots.inject(name, () => ctx.slots.register({ name, id, order: 90 }, view))
      }
    }

    return { services: ['slots', 'locale'], start }
  },
})
