// The side chat's panel: questions about a passage, which stay out of its conversation.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.side.js',
  factory(require) {
    const { createElement: h, useLayoutEffect, useMemo, useRef, useState } = require('react')
    const { Button, MarkdownText, writeClipboard } = require('@deepseek-ai/dsh-client-ui-primitives')
    const COPIED_MS = 1_500
    const NEAR_END = 40
    const WORD_JOINER = '\u2060'

    // The host's renderer keeps HTML as text, but it fetches pictures, and their addresses could carry the conversation
    // away. An unseen character makes each a link. Text that cannot be a picture, such as `vec![1]`, stays as it is.
    function withoutPictures(markdown) {
      const mayDefineAddresses = markdown.includes(']:')
      const mayHoldPicture = (part) => mayDefineAddresses || part.includes('](')
      const disarmed = (part) => (mayHoldPicture(part) ? part.replaceAll('![', `!${WORD_JOINER}[`) : part)
      return markdown.split('\n\n').map(disarmed).join('\n\n')
    }

    const smallButton = (label, onClick) => h(Button, { size: 'sm', variant: 'outline', onClick }, label)

    function Answer({ turn, t }) {
      const labels = useMemo(() => {
        const toolbarLabels = { codeLabel: t('code'), wrapLabel: t('wrap'), unwrapLabel: t('unwrap') }
        return { code: { copyLabel: t('copy'), copiedLabel: t('copied'), toolbarLabels }, footnotes: t('footnotes') }
      }, [t('copy')]) // they change with the language
      return h(MarkdownText, { text: withoutPictures(turn.answer), streaming: !turn.isOver, labels })
    }

    function Copy({ text, t }) {
      const [isCopied, setCopied] = useState(false)
      async function copy() {
        setCopied(await writeClipboard(text))
        setTimeout(() => setCopied(false), COPIED_MS)
      }
      return smallButton(t(isCopied ? 'copied' : 'copy'), copy)
    }

    function Turn({ turn, onAdd, onRetry, t }) {
      const { question, answer, model, hasContext, isOver, remark, cause, unrecorded } = turn
      const hasAnswer = answer.trim() !== ''
      return h(
        'article',
        { 'aria-busy': !isOver },
        h('div', { className: 'dshdb-side-question' }, question),
        hasAnswer && h(Answer, { turn, t }),
        !hasAnswer && !isOver && h('p', { role: 'status' }, t('waiting')),
        remark && h('p', { role: remark === 'stopped' ? 'status' : 'alert' }, t(remark, { cause })),
        unrecorded && h('p', { role: 'alert' }, t('unrecorded', { cause: unrecorded })),
        model && h('small', null, t(hasContext ? 'fromConversation' : 'fromPassage', { model })),
        isOver &&
          h(
            'div',
            { className: 'dshdb-side-actions' },
            hasAnswer && h(Copy, { text: answer, t }),
            hasAnswer && smallButton(t('add'), () => onAdd(answer)),
            remark && onRetry && smallButton(t('retry'), onRetry),
          ),
      )
    }

    // It follows the answer as that grows, unless the user has scrolled up to read. A new question brings it back.
    function Following({ count, children }) {
      const list = useRef(null)
      const isAtEnd = useRef(true)
      useLayoutEffect(() => {
        isAtEnd.current = true
      }, [count])
      useLayoutEffect(() => {
        if (isAtEnd.current) list.current.scrollTop = list.current.scrollHeight
      })
      function onScroll({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) {
        isAtEnd.current = scrollHeight - scrollTop - clientHeight < NEAR_END
      }
      return h('div', { className: 'dshdb-side-turns', role: 'log', tabIndex: 0, ref: list, onScroll }, children)
    }

    function QuestionForm({ chat, onAsk, contextChoice, t }) {
      const [draft, setDraft] = useState('')
      const isFirst = chat.turns.length === 0
      const question = draft.trim() || (isFirst ? t('explain') : '')
      function send(event) {
        event.preventDefault()
        if (chat.isBusy || !question) return
        setDraft('')
        onAsk(question)
      }
      function onKeyDown(event) {
        // While Chinese is typed, Enter confirms the characters. Safari tells that only by the key code.
        const isComposing = event.nativeEvent.isComposing || event.keyCode === 229
        if (event.key === 'Enter' && !event.shiftKey && !isComposing) send(event)
      }
      const words = { 'aria-label': t('question'), placeholder: t(isFirst ? 'explain' : 'followUp') }
      const onChange = (event) => setDraft(event.target.value)
      const action = chat.isBusy
        ? smallButton(t('stop'), chat.stop)
        : h(Button, { size: 'sm', variant: 'primary', disabled: !question, onClick: send }, t('send'))
      return h(
        'form',
        { onSubmit: send },
        h('textarea', { ...words, rows: 2, autoFocus: true, value: draft, onChange, onKeyDown }),
        h('div', { className: 'dshdb-side-row' }, contextChoice, action),
      )
    }

    function start(ctx, { post, quote, showComposer, sideChat, warn }) {
      function addToMessage(text) {
        quote.set({ text })
        showComposer(ctx)
      }

      function Chat({ passage, useTurns, t }) {
        const chat = useTurns(post, passage)
        const [wantsContext, setWantsContext] = useState(true)
        const canHaveContext = passage.isInHome && chat.turns.at(-1)?.isFound !== false
        const onChange = (event) => setWantsContext(event.target.checked)
        const contextChoice = canHaveContext
          ? h('label', null, h('input', { type: 'checkbox', checked: wantsContext, onChange }), t('withContext'))
          : h('small', null, t('noContext'))
        const turns = chat.turns.map((turn, at) => {
          const onRetry = at === chat.turns.length - 1 && (() => chat.retry(wantsContext))
          return h(Turn, { key: at, turn, onAdd: addToMessage, onRetry, t })
        })
        const close = h(Button, { size: 'sm', variant: 'ghost', onClick: () => sideChat.set(null) }, t('close'))
        return h(
          'aside',
          { className: 'dshdb-side', 'aria-label': t('title') },
          h('div', { className: 'dshdb-side-row' }, h('h2', null, t('title')), close),
          h('blockquote', { className: 'dshdb-side-passage', tabIndex: 0 }, passage.text),
          h(Following, { count: turns.length }, turns.length ? turns : h('small', null, t('private'))),
          h(QuestionForm, { chat, onAsk: (question) => chat.ask(question, wantsContext), contextChoice, t }),
        )
      }

      function register([{ SIDE_WORDS }, { STYLE }, { useTurns }]) {
        function Panel({ t }) {
          const passage = sideChat.use()
          return passage && [h('style', { key: 'style' }, STYLE), h(Chat, { key: passage.id, passage, useTurns, t })]
        }
        ctx.effect(() => ctx.locale.register('dshdb-side', SIDE_WORDS))
        const seat = { name: 'shell.overlay', id: 'dshdb.side', locale: 'dshdb-side' }
        ctx.slots.inject(seat.name, () => ctx.slots.register(seat, Panel))
      }

      const load = (name) => require.async(`./client.side-${name}.js`)
      Promise.all(['words', 'style', 'turns'].map(load)).then(register).catch(warn)
    }

    return { services: ['slots', 'locale', 'layout', 'sessions', 'uiWorkspace'], start }
  },
})
