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
    const MARK = { ...DETAIL, display: 'inline-flex' }
    const WAITING_LINE = { ...DETAIL, display: 'flex', justifyContent: 'center', alignItems: 'center', gap: 12, fontSize: 13 }

    function formatSize(bytes) {
      const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10))
      return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB'][power]}`
    }

    // The ways to the trash: what each adds to the request, and the words of its explanation and its button.
    const WAYS = {
      direct: { fields: { offer_release: true }, button: 'trash' },
      release: { fields: {}, explained: 'closesFirst', button: 'trash' },
      whenIdle: { fields: { release: true, when_closed: true }, explained: 'stillWorking', button: 'trashWhenIdle' },
      whenClosed: { fields: { when_closed: true }, explained: 'inUse', button: 'trashWhenClosed' },
    }
    const isBlockedBy = (item, ...codes) => item.outcome === 'blocked' && codes.includes(item.notice?.code)
    const isInUse = (item) => isBlockedBy(item, 'change.in_use')
    const isWorking = (item) => isBlockedBy(item, 'release.busy')
    const line = (text, style) => h('div', { style }, text)

    function linesAbout({ item, notices = [], error, way, refusal }, t, say) {
      if (error) return [line(t(error.type === 'not_started' ? 'not_started' : 'failed')), line(say(error), DETAIL)]
      if (!item) return [line(t('planning'), DETAIL)]
      if (item.outcome) return [line(t('blocked')), line(say(item), DETAIL)]
      return [
        line(t('size', { size: formatSize(item.bytes) }), DETAIL),
        item.subagents > 0 && line(t('subagents', { count: item.subagents }), DETAIL),
        ...notices.map((notice) => line(say({ notice }), DETAIL)),
        item.notice && line(say(item), DETAIL),
        way.explained && line(t(way.explained, { reason: refusal && say(refusal) })),
        !way.fields.when_closed && line(t(item.effect)),
      ]
    }

    function start(ctx, { ask, changes, notice, trashing, wordsOf }) {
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

      async function takeBack(request, word) {
        notice.set({ word: 'undoing' })
        try {
          const { items } = await carryOut(await makePlan(request))
          const refused = items.find((item) => item.outcome !== 'done' && item.outcome !== 'already_done')
          if (refused) throw new Error(say(refused))
          notice.set({ word, isSuccess: true })
        } catch (error) {
          notice.set({ word: 'notUndone', values: { reason: say(error) } })
        }
      }

      const keep = (sessionId) => takeBack({ action: 'cancel-delete', keys: [sessionId] }, 'kept')
      const useIsWaiting = (sessionId) => Boolean(changes.use()?.waiting.includes(sessionId))

      function Dialog({ sessionId, title, t }) {
        const [state, setState] = useState({})
        const request = { action: 'delete', keys: [sessionId] }
        const fail = (error) => setState({ error })
        const close = () => state.isBusy || trashing.set(null)

        async function planFor(way) {
          const plan = await makePlan({ ...request, ...way.fields })
          return { way, plan, item: plan.items[0], notices: plan.notices }
        }

        // Only the plan that is shown is ever carried out, and planning closes nothing.
        async function showPlan() {
          let planned = await planFor(WAYS.direct)
          if (planned.plan.releases) planned.way = WAYS.release
          if (isWorking(planned.item)) planned = { ...(await planFor(WAYS.whenIdle)), refusal: planned.item }
          else if (isInUse(planned.item)) planned = await planFor(WAYS.whenClosed)
          setState(planned)
        }
        useEffect(() => void showPlan().catch(fail), [])

        async function confirm() {
          setState({ ...state, isBusy: true })
          const run = await carryOut(state.plan)
          const [{ outcome, notice: why }] = run.items
          if (isInUse(run.items[0]) || isWorking(run.items[0])) return showPlan()
          if (outcome !== 'done' && outcome !== 'pending') {
            return setState({ item: { ...state.item, outcome, notice: why } })
          }
          const [word, wordAfterUndo] = outcome === 'done' ? ['trashed', 'restored'] : ['pending', 'kept']
          trashing.set(null)
          const undo = () => takeBack({ action: 'undo', run: run.id }, wordAfterUndo)
          notice.set({ word, isSuccess: true, undo: run.can_be_undone ? undo : undefined })
        }

        const { item, isBusy } = state
        const description = item?.title || title || sessionId
        const action = item && !item.outcome && state.way.button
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
        const isWaiting = useIsWaiting(sessionId)
        const onSelect = () => {
          setMenuOpen(false)
          if (isWaiting) keep(sessionId)
          else trashing.set({ sessionId, title: displayTitle })
        }
        const options = { icon: h(IconTrashOutlineRegular), danger: !isWaiting, onSelect }
        return h(MenuItemButton, options, t(isWaiting ? 'keep' : 'trash'))
      }

      function RowMark({ sessionId, t }) {
        const labels = { role: 'img', title: t('waiting'), 'aria-label': t('waiting') }
        return useIsWaiting(sessionId) && h('span', { ...labels, style: MARK }, h(IconTrashOutlineRegular, { size: 14 }))
      }

      // While a conversation is at work, the host's own mark takes the place on its row. This line always shows.
      function WaitingLine({ sessionId, t }) {
        const cancel = h(Button, { variant: 'outline', size: 'sm', onClick: () => keep(sessionId) }, t('keep'))
        return useIsWaiting(sessionId) && h('div', { style: WAITING_LINE, role: 'status' }, t('waiting'), cancel)
      }

      const add = (seat, view) => ctx.slots.inject(seat.name, () => ctx.slots.register(seat, view))
      add({ name: 'shell.overlay', id: 'dshdb.trash', locale: 'dshdb' }, Overlay)
      add({ name: 'sidebar.workspaces.session.menu.item', id: 'dshdb.trash', order: 500, locale: 'dshdb' }, MenuItem)
      add({ name: 'sidebar.session.row.leading', id: 'dshdb.waiting', locale: 'dshdb' }, RowMark)
      add({ name: 'conversation.input.dock', id: 'dshdb.waiting', order: 10, locale: 'dshdb' }, WaitingLine)
    }

    return { services: ['slots', 'locale'], start }
  },
})
