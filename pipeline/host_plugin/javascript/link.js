// Lets dshdb's command line ask this host to pin, archive, rename or release. `dshdb/host-link.json` has the way.
//
// The link has a port of its own, because the host's may be encrypted, or bound to another address than loopback.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto'
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { keepingMembers } from './workspaces.js'

const LONGEST_BODY = 1_048_576
// The codes that the host's own HTTP API gives for these errors.
const CODES = {
  WorkspaceUnknownSessionError: 'session/not-found',
  WorkspaceActiveSessionError: 'workspace/session-active',
  WorkspaceArchivedSessionPinError: 'gateway/bad-request',
}

export function openLink(ctx, home, releaser, warn) {
  const file = join(home, 'dshdb', 'host-link.json')
  const secret = randomBytes(32).toString('base64url')
  const server = createServer((request, response) => {
    answer(home, secret, request, (body) => carryOut(ctx, releaser, warn, body))
      .then(([status, body]) => {
        response.writeHead(status, { 'content-type': 'application/json', connection: 'close' })
        response.end(JSON.stringify(body))
      })
      .catch(() => response.destroy())
  })
  const close = () => {
    process.off('exit', close)
    server.close()
    withdraw(file, secret)
  }
  ctx.effect(() => close)
  process.on('exit', close)
  server.on('error', warn).unref()
  server.listen(0, '127.0.0.1', () => {
    try {
      publish(file, { version: 1, pid: process.pid, url: `http://127.0.0.1:${server.address().port}/link`, secret })
    } catch (error) {
      warn(error)
    }
  })
}

function publish(file, link) {
  const partial = `${file}.${randomBytes(8).toString('hex')}.tmp`
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  try {
    writeFileSync(partial, JSON.stringify(link), { mode: 0o600, flag: 'wx' })
    renameSync(partial, file)
  } finally {
    rmSync(partial, { force: true })
  }
}

function withdraw(file, secret) {
  try {
    // A host that started later on the same home keeps its link.
    if (JSON.parse(readFileSync(file, 'utf8')).secret === secret) rmSync(file)
  } catch {
    // A link that stays behind does no harm, since nothing answers to its secret.
  }
}

async function answer(home, secret, request, handle) {
  if (!isSame(request.headers.authorization ?? '', `Bearer ${secret}`)) {
    return [401, failure('link/unauthorized', 'The secret is missing or wrong.')]
  }
  if (request.method !== 'POST' || request.url !== '/link') return [404, failure('link/not-found', 'Use POST /link.')]
  try {
    return [200, { ok: true, value: { home, ...(await handle(await bodyOf(request))) } }]
  } catch (error) {
    return [200, failure(CODES[error.name] ?? error.code ?? 'gateway/internal', error.message)]
  }
}

async function carryOut(ctx, releaser, warn, body) {
  const { method, sessionIds } = body
  if (method === 'hello') return {}
  if (method === 'holding' || method === 'release') {
    if (!Array.isArray(sessionIds) || !sessionIds.length) throw badRequest('sessionIds is missing.')
    return releaser[method](sessionIds.map((sessionId) => required(sessionId, 'A session id')))
  }
  await keepingMembers(ctx, warn, () => change(ctx, body))
  return {}
}

function change(ctx, { method, sessionId, title }) {
  const registry = ctx.workspaceRegistry
  const session = () => required(sessionId, 'sessionId')
  switch (method) {
    case 'pin':
      return registry.pinSession(session())
    case 'unpin':
      return registry.unpinSession(session())
    case 'archive':
      return registry.archiveSession(session())
    case 'unarchive':
      return registry.unarchiveSession(session())
    case 'rename': {
      const controller = ctx.get('sessionController')
      if (!controller) throw new Error('This host cannot rename a conversation.')
      return controller.rename({ sessionId: session(), title: required(title, 'title') })
    }
    default:
      throw badRequest('There is no such method.')
  }
}

async function bodyOf(request) {
  let text = ''
  for await (const piece of request.setEncoding('utf8')) {
    if (text.length <= LONGEST_BODY) text += piece
  }
  if (text.length > LONGEST_BODY) throw badRequest('The body is too long.')
  try {
    return JSON.parse(text) ?? {}
  } catch {
    throw badRequest('The body is not JSON.')
  }
}

function required(value, name) {
  if (typeof value !== 'string' || !value) throw badRequest(`${name} is missing.`)
  return value
}

function isSame(given, wanted) {
  const digest = (text) => createHash('sha256').update(text).digest()
  return timingSafeEqual(digest(given), digest(wanted))
}

const badRequest = (message) => Object.assign(new Error(message), { code: 'gateway/bad-request' })
const failure = (code, message) => ({ ok: false, error: { code: String(code), message } })
