// Starts `dshdb serve` when it is first needed, and again if it has stopped.
import { spawn } from 'node:child_process'
import { request } from 'node:http'
import { createInterface } from 'node:readline'
import { json } from 'node:stream/consumers'

const START_MS = 60_000
const LAST_WORK_MS = 10_000
const KEPT_OF_STDERR = 1_000
// The names that the host keeps from its own children, and a few more. dshdb needs no credential.
const CREDENTIAL = /KEY|SECRET|TOKEN|PASSW(OR)?D|PASSPHRASE|CREDENTIAL/i

const withoutCredentials = (env) => Object.fromEntries(Object.entries(env).filter(([name]) => !CREDENTIAL.test(name)))

export class Server {
  #command
  #args
  #env
  #child
  #started

  constructor({ command, args, env }, home, origins) {
    this.#command = command
    this.#args = [...args, '--home', home, 'serve', '--port', '0', '--no-browser', '--until-stdin-closes']
    this.#args.push(...origins.flatMap((origin) => ['--embed-in', origin]))
    this.#env = env
    this.origins = origins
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

  // The server ends when its input closes, which the system sees to however the host ends. By then the host's locks
  // are free, and the deletes that waited for them can go ahead. The timer is for a host that only drops the plugin.
  stop() {
    const child = this.#child
    if (!child) return
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) handle?.unref()
    setTimeout(() => child.stdin?.end(), LAST_WORK_MS).unref()
  }

  #start() {
    const env = { ...withoutCredentials(process.env), ...this.#env }
    // Detached, it is spared the host's Ctrl-C. On Windows, that would give it a console window.
    const options = { env, detached: process.platform !== 'win32', windowsHide: true }
    const child = spawn(this.#command, this.#args, options)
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
