// Notices every change that dshdb makes to the home, from any process, by reading what is added to its journal.
import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { createReadStream, statSync, unwatchFile, watchFile } from 'node:fs'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'

const POLL_MS = 300
const LONGEST_WAIT_MS = 25_000

// `onFinished` gets the operations that have taken place: first those of the past, and then each new one, before any
// window hears of it.
export function followJournal(ctx, home, onFinished, warn) {
  const file = join(home, 'dshdb', 'journal.jsonl')
  const events = new EventEmitter().setMaxListeners(0)
  const unfinished = new Map()
  let position = 0
  let mark = randomUUID()

  async function newRecords(size) {
    if (size < position) position = 0 // the user has started a new journal
    if (size === position) return []
    const added = await buffer(createReadStream(file, { start: position }))
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1)
    position += whole.length
    return whole.toString().split('\n').flatMap(recordIn)
  }

  async function catchUp(size, isPast) {
    const finished = []
    for (const record of await newRecords(size)) {
      if (record.type === 'intent') unfinished.set(record.op, record)
      if (record.type !== 'end') continue
      if (record.outcome === 'done' && unfinished.has(record.op)) finished.push(unfinished.get(record.op))
      unfinished.delete(record.op)
    }
    await onFinished(finished, { isPast })
    announce()
  }

  function announce() {
    mark = randomUUID()
    events.emit('change')
  }

  let reading = catchUp(statSync(file, { throwIfNoEntry: false })?.size ?? 0, true).catch(warn)
  // Polling also works on network drives, and before the journal exists.
  const onChange = ({ size }) => (reading = reading.then(() => catchUp(size, false)).catch(warn))
  ctx.effect(() => {
    watchFile(file, { interval: POLL_MS, persistent: false }, onChange)
    return () => unwatchFile(file, onChange)
  })

  return {
    announce,
    // The mark of the last change. If the caller has that one already, it waits a while for the next.
    async markAfter(seen, signal) {
      if (seen === mark) {
        const patience = new AbortController()
        const timer = setTimeout(() => patience.abort(), LONGEST_WAIT_MS).unref()
        await once(events, 'change', { signal: AbortSignal.any([signal, patience.signal]) }).catch(() => {})
        clearTimeout(timer)
      }
      return mark
    },
  }
}

export function noteWaitingDeletes(sessionIds, operations) {
  for (const { action, wish, edits = [] } of operations) {
    if (wish && action === 'delete-when-closed') sessionIds.add(wish.session_id)
    else if (wish) sessionIds.delete(wish.session_id)
    else if (action === 'delete') edits.forEach((edit) => sessionIds.delete(edit.session_id))
  }
}

function recordIn(line) {
  try {
    return [JSON.parse(line).record ?? {}]
  } catch {
    return [] // dshdb itself reports a damaged journal
  }
}
