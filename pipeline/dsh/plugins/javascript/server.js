// Starts `dshdb serve` when it is first needed, and again if it has stopped.
import { spawn } from 'node:child_process'
import { request } from 'node:http'
import { createInterface } from 'node:readline'
import { json } from 'node:stream/consumers'

const START_MS = 60_000
const KEPT_OF_STDERR = 1_000

export class Server {
  #command
  #args
  #env
  #child
  #started

  constructor({ command, args, env }, origins) {
    this.#command = command
    this.#args = [...args, 'serve', '--port', '0', '--no-browser', '--until-stdin-closes']
    this.#args.push(...origins.flatMap((origin) => ['--embed-in', origin]))
    this.#env = env
  }

  // The address that it printed, which holds its token.
  address() {
    this.#started ??= this.#start()
    return this.#started
  }

  async call(method, path, body) {
    const address = await this.address()
    const headers = { authorization: `Bearer ${address.searchParams.get('token')}`, 'content-type': 'application/json' }
    const response = await new Promise((resolve, reject) => {
      // Not by `fetch` or the shared agent, which the host may have set up to use a proxy.
      request(new URL(`/api/v1${path}`, address), { method, headers, agent: false }, resolve)
        .on('error', reject)
        .end(method === 'POST' ? JSON.stringify(body) : undefined)
    })
    return { status: response.statusCode, body: await json(response) }
  }

  // The system closes this pipe too if the host is killed, so the server never outlives it.
  stop() {
    this.#child?.stdin?.end()
  }

  #start() {
    const child = spawn(this.#command, this.#args, { env: { ...process.env, ...this.#env }, windowsHide: true })
    this.#child = child
    return new Promise((resolve, reject) => {
      let complaint = ''
      const timer = setTimeout(() => child.kill(), START_MS).unref()
      const ended = (why) => {
        clearTimeout(timer)
        if (this.#child === child) this.#child = this.#started = undefined
        reject(Object.assign(new Error(why), { type: 'not_started' }))
      }
      child.on('error', (error) => ended(error.message))
      child.on('close', (status, signal) => ended(complaint.trim() || `It ended with ${signal ?? status}.`))
      child.stdin.on('error', () => {}) // it has ended already, which `close` reports
      child.stderr.setEncoding('utf8').on('data', (text) => (complaint = (complaint + text).slice(-KEPT_OF_STDERR)))
      createInterface({ input: child.stdout }).on('line', (line) => {
        const address = /^dshdb serve: (\S+)/.exec(line)?.[1]
        if (!URL.canParse(address)) return
        clearTimeout(timer)
        resolve(new URL(address))
      })
    })
  }
}
