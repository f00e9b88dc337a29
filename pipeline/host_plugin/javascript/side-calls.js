// Records what side chats cost, since the host logs nothing for them. `journal/side_calls.py` defines the format.
import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from 'node:fs'
import { dirname, join } from 'node:path'

const VERSION = 1
const TOKENS = ['inputTokens', 'outputTokens', 'cacheReadTokens', 'cacheWriteTokens', 'reasoningTokens']

// Every field is named here, so that no text can reach the file.
export function recordCall(home, { id, sessionId, createdAt, provider, model }, usage) {
  const tokens = usage && Object.fromEntries(TOKENS.map((name) => [name, usage[name]]))
  const record = { version: VERSION, id, time: Date.now(), sessionId, createdAt, provider, model, usage: tokens }
  const path = join(home, 'dshdb', 'side-calls.jsonl')
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  const file = openSync(path, 'a+', 0o600)
  try {
    appendFileSync(file, `${isTorn(file) ? '\n' : ''}${JSON.stringify(record)}\n`)
  } finally {
    closeSync(file)
  }
}

// A line that a crash or a full disk cut short must not take the next record with it.
function isTorn(file) {
  const { size } = fstatSync(file)
  const last = Buffer.alloc(1)
  return size > 0 && readSync(file, last, 0, 1, size - 1) === 1 && last.toString() !== '\n'
}
