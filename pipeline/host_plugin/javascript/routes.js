// What the plugin's half in the browser can ask for.
//
// A route on the host's web server would answer anyone. These are on its connection instead, which lets in only the
// owner, logged in, from the host's own origin. Where that service is missing, there are no routes.

const FORWARDED = /^(POST \/plans(\/\w+\/apply)?|GET \/runs\/\w+|GET \/costs\/[\w%~-][\w.%~-]*)$/

export function addRoutes(ctx, server, changesAfter) {
  const add = (name, handle) => addRoute(ctx, name, handle)

  add('window', async (_, request) => {
    const origin = request.headers.get('origin')
    if (!server.origins.includes(origin)) return failure(403, 'not_local', 'Open DSH at 127.0.0.1 or localhost.')
    const address = new URL(await server.address())
    address.hostname = new URL(origin).hostname
    return reply(200, { url: address.href })
  })

  add('call', async ({ method, path, body }) => {
    if (!FORWARDED.test(`${method} ${path}`)) return failure(404, 'not_found', 'Only plans, runs and costs are passed on.')
    const answer = await server.call(method, path, body)
    return reply(answer.status, answer.body)
  })

  add('changes', async ({ after }, request) => reply(200, await changesAfter(after, request.signal)))
}

export function addRoute(ctx, name, handle) {
  ctx.connection.fetch.register({
    path: `/api/dshdb/${name}`,
    methods: ['POST'],
    requestBody: 'buffered',
    fetch: (request) => guarded(request, handle),
  })
}

async function guarded(request, handle) {
  // A browser sends the host's cookie from pages on other ports too, but none of those can set this header.
  if (request.headers.get('x-dshdb-plugin') !== '1') return failure(403, 'forbidden', 'Only the plugin may call this.')
  try {
    return await handle(await request.json(), request)
  } catch (error) {
    return failure(500, error.type ?? 'failed', error.message)
  }
}

const reply = (status, body) => Response.json(body, { status, headers: { 'cache-control': 'no-store' } })
export const failure = (status, type, message) => reply(status, { error: { type, message } })
