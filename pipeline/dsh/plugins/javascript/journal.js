// Notices every change that dshdb makes to the home, from any process, by reading what is added to its journal.
import { randomUUID } from 'node:crypto'
import { EventEmitter, once } from 'node:events'
import { createReadStream, statSync, unwatchFile, watchFile } from 'node:fs'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'

const POLL_MS = 300
const LONGEST_WAIT_MS = 25_000

// `onEdits` gets the index edits of the operations that have finished, before any window hears of the change.
export function followJournal(ctx, home, onEdits, warn) {
  const file = join(home, 'dshdb', 'journal.jsonl')
  const events = new EventEmitter().setMaxListeners(0)
  const unfinished = new Map()
  let position = statSync(file, { throwIfNoEntry: false })?.size ?? 0
  let mark = randomUUID()
  let reading = Promise.resolve()

  async function newRecords(size) {
    if (size < position) position = 0 // the user has started a new journal
    if (size === position) return []
    const added = await buffer(createReadStream(file, { start: position }))
    const whole = added.subarray(0, added.lastIndexOf('\n') + 1)
    position += whole.length
    return whole.toString().split('\n').flatMap(recordIn)
  }

  async function catchUp(size) {
    const edits = []
    for (const record of await newRecords(size)) {
      if (record.type === 'intent') unfinished.set(record.op, record.edits ?? [])
      if (record.type !== 'end') continue
      if (record.outcome === 'done') edits.push(...(unfinished.get(record.op) ?? []))
      unfinished.delete(record.op)
    }
    await onEdits(edits)
    mark = randomUUID()
    events.emit('change')
  }

  // Polling also works on network drives, and before the journal exists.
  const onChange = ({ size }) => (reading = reading.then(() => catchUp(size)).catch(warn))
  ctx.effect(() => {
    watchFile(file, { interval: POLL_MS, persistent: false }, onChange)
    return () => unwatchFile(file, onChange)
  })

  return {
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

function recordIn(line) {
  try {
    return [JSON.parse(line).record ?? {}]
  } catch {
    return [] // dshdb itself reports a damaged journal
  }
}
