// Move to trash, in a conversation's menu. dshdb makes the plan and decides; this shows it, and offers Undo.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.trash.js',
  factory(require) {
    const { createElement: h, Fragment, useEffect, useState } = require('react')
    const { Button, IconTrashOutlineRegular, MenuItemButton, Modal } = require('@deepseek-ai/dsh-client-ui-primitives')
    const POLL_MS = 500
    const BODY = { display: 'grid', gap: 8, fontSize: 14, lineHeight: 1.5, overflowWrap: 'anywhere' }
    const DETAIL = { color: 'var(--dsw-alias-label-secondary)' }

    function formatSize(bytes) {
      const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10))
      return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB'][power]}`
    }

    const isInUse = (item) => item?.outcome === 'blocked' && item.notice?.code === 'change.in_use'
    const line = (text, style) => h('div', { style }, text)

    function linesAbout({ item, notices = [], error, whenClosed }, t, say) {
      if (error) return [line(t(error.type === 'not_started' ? 'not_started' : 'failed')), line(say(error), DETAIL)]
      if (!item) return [line(t('planning'), DETAIL)]
      if (item.outcome) return [line(t('blocked')), line(say(item), DETAIL)]
      return [
        line(t('size', { size: formatSize(item.bytes) }), DETAIL),
        item.subagents > 0 && line(t('subagents', { count: item.subagents }), DETAIL),
        ...notices.map((notice) => line(say({ notice }), DETAIL)),
        item.notice && !whenClosed && line(say(item), DETAIL),
        line(t(whenClosed ? 'inUse' : item.effect)),
      ]
    }

    function start(ctx, { ask, notice, trashing, wordsOf }) {
      const say = (said) => wordsOf(ctx, said)
      const makePlan = (body) => ask('call', { method: 'POST', path: '/plans', body })

      async function carryOut(plan) {
        let run = await ask('call', { method: 'POST', path: `/plans/${plan.id}/apply`, body: {} })
        while (run.state === 'waiting' || run.state === 'running') {
          await new Promise((resolve) => setTimeout(resolve, POLL_MS))
          run = await ask('call', { method: 'GET', path: `/runs/${run.id}` })
        }
        if (run.error) throw new Error(say(run.error))
        return run
      }

      async function undo(run, word) {
        notice.set({ word: 'undoing' })
        try {
          const { items } = await carryOut(await makePlan({ action: 'undo', run: run.id }))
          const refused = items.find((item) => item.outcome !== 'done' && item.outcome !== 'already_done')
          if (refused) throw new Error(say(refused))
          notice.set({ word, isSuccess: true })
        } catch (error) {
          notice.set({ word: 'notUndone', values: { reason: say(error) } })
        }
      }

      function Dialog({ sessionId, title, t }) {
        const [state, setState] = useState({})
        const request = { action: 'delete', keys: [sessionId] }
        const fail = (error) => setState({ error })
        const close = () => state.isBusy || trashing.set(null)

        // Only the plan that is shown is ever carried out.
        async function showPlan() {
          const direct = await makePlan(request)
          const whenClosed = isInUse(direct.items[0])
          const plan = whenClosed ? await makePlan({ ...request, when_closed: true }) : direct
          setState({ plan, item: plan.items[0], notices: plan.notices, whenClosed })
        }
        useEffect(() => void showPlan().catch(fail), [])

        async function confirm() {
          setState({ ...state, isBusy: true })
          const run = await carryOut(state.plan)
          const [{ outcome, notice: why }] = run.items
          if (isInUse(run.items[0])) return showPlan()
          if (outcome !== 'done' && outcome !== 'pending') {
            return setState({ item: { ...state.item, outcome, notice: why } })
          }
          const [word, wordAfterUndo] = outcome === 'done' ? ['trashed', 'restored'] : ['pending', 'kept']
          trashing.set(null)
          notice.set({ word, isSuccess: true, undo: run.can_be_undone ? () => undo(run, wordAfterUndo) : undefined })
        }

        const { item, isBusy } = state
        const description = item?.title || title || sessionId
        const action = item && !item.outcome && (state.whenClosed ? 'trashWhenClosed' : 'trash')
        const onConfirm = () => confirm().catch(fail)
        const footer = h(
          Fragment,
          null,
          h(Button, { variant: 'outline', disabled: isBusy, onClick: close }, t('cancel')),
          action && h(Button, { variant: 'primary', disabled: isBusy, onClick: onConfirm }, t(action)),
        )
        return h(
          Modal,
          { open: true, onClose: close, closeLabel: t('close'), title: t('trash'), description, footer },
          h('div', { style: BODY, role: 'status' }, ...linesAbout(state, t, say)),
        )
      }

      function Overlay({ t }) {
        const chosen = trashing.use()
        return chosen && h(Dialog, { key: chosen.id, sessionId: chosen.sessionId, title: chosen.title, t })
      }

      function MenuItem({ sessionId, displayTitle, useMenuOpenState, t }) {
        const [, setMenuOpen] = useMenuOpenState()
        const onSelect = () => {
          setMenuOpen(false)
          trashing.set({ sessionId, title: displayTitle })
        }
        return h(MenuItemButton, { icon: h(IconTrashOutlineRegular), danger: true, onSelect }, t('trash'))
      }

      const add = (seat, view) => ctx.slots.inject(seat.name, () => ctx.slots.register(seat, view))
      add({ name: 'shell.overlay', id: 'dshdb.trash', locale: 'dshdb' }, Overlay)
      add({ name: 'sidebar.workspaces.session.menu.item', id: 'dshdb.trash', order: 500, locale: 'dshdb' }, MenuItem)
    }

    return { services: ['slots', 'locale'], start }
  },
})
