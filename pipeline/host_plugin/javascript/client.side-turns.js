// The questions and answers of one side chat. They live only here, so closing the panel forgets them.
window.__ModuleLoader__.load({
  id: 'dsh-dshdb',
  chunk: 'client.side-turns.js',
  factory(require) {
    const { useEffect, useRef, useState } = require('react')
    const REMARKS = { 'tool-calls': 'wantedTool', 'max-tokens': 'tooLong', aborted: 'stopped' }

    async function* eventsOf(response) {
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
      let rest = ''
      for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
        const lines = (rest + piece.value).split('\n')
        rest = lines.pop()
        yield* lines.map((line) => JSON.parse(line))
      }
    }

    // A `remark` is the word that says why an answer is lacking or incomplete.
    function withEvent(turn, { type, ...event }) {
      if (type === 'start') return { ...turn, ...event }
      if (type === 'text') return { ...turn, answer: turn.answer + event.text }
      if (type === 'unrecorded') return { ...turn, unrecorded: event.message }
      if (type === 'end') {
        const remark = REMARKS[event.reason] ?? (turn.answer.trim() ? undefined : 'empty')
        return { ...turn, isOver: true, remark }
      }
      const cause = event.code ? `${event.message} (${event.code})` : event.message
      return { ...turn, isOver: true, remark: 'failed', cause }
    }

    function useTurns(post, { text: passage, sessionId, isInHome }) {
      const [turns, setTurns] = useState([])
      const running = useRef(null)
      const stop = () => running.current?.abort()
      useEffect(() => stop, [])

      async function askAfter(before, question, wantsContext) {
        running.current = new AbortController()
        const { signal } = running.current
        let turn
        function show(next) {
          turn = next
          setTurns([...before, turn])
        }
        show({ question, answer: '' })
        const earlier = before.filter(({ answer }) => answer.trim())
        try {
          const response = await post('side', { sessionId, isInHome, wantsContext, passage, earlier, question }, signal)
          for await (const event of eventsOf(response)) show(withEvent(turn, event))
          if (!turn.isOver) show({ ...turn, isOver: true, remark: 'broken' })
        } catch (error) {
          const ending = signal.aborted ? { type: 'end', reason: 'aborted' } : { type: 'error', message: error.message }
          show(withEvent(turn, ending))
        }
      }

      return {
        turns,
        isBusy: turns.some((turn) => !turn.isOver),
        stop,
        ask: (question, wantsContext) => askAfter(turns, question, wantsContext),
        retry: (wantsContext) => askAfter(turns.slice(0, -1), turns.at(-1).question, wantsContext),
      }
    }

    return { useTurns }
  },
})
