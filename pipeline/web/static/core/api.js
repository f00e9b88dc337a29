// Calls to /api/v1. Each carries this tab's secret.

import { bearer, expire, session } from "./session.js";

const PREFIX = "/api/v1/";

export const tz = Intl.DateTimeFormat().resolvedOptions().timeZone;

export class ApiError extends Error {
  /** `type` is one of the API's, or "offline". Only an error that the server has worded has a `notice`. */
  constructor(type, message, notice) {
    super(message);
    this.type = type;
    this.notice = notice;
  }
}

/** Empty values are left out, and a list is repeated. */
export function withQuery(path, query = {}) {
  const pairs = Object.entries(query)
    .flatMap(([name, value]) => [value].flat().map((each) => [name, each]))
    .filter(([, value]) => ![undefined, null, "", false].includes(value));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

const apiUrl = (route, query) => withQuery(PREFIX + route, query);

async function send(url, options) {
  const { secret } = session.value;
  if (!secret) throw new ApiError("unauthorized", "");
  let response;
  try {
    response = await fetch(url, { ...options, headers: { ...options?.headers, ...bearer(secret) } });
  } catch (error) {
    throw error.name === "AbortError" ? error : new ApiError("offline", error.message);
  }
  if (response.ok) return response;
  if (response.status === 401) expire(secret);
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(error?.type ?? "failed", error?.message ?? `HTTP ${response.status}`, error?.notice);
}

function sending(body, signal) {
  const isFile = body instanceof Blob;
  const headers = { "content-type": isFile ? "application/octet-stream" : "application/json" };
  return { method: "POST", headers, body: isFile ? body : JSON.stringify(body), signal };
}

/** A whole number beyond 2^53 would be rounded, so it becomes a BigInt where the browser shows its digits. */
function keepDigits(_, value, context) {
  const isRounded = typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context?.source);
  return isRounded ? BigInt(context.source) : value;
}

export async function get(route, query, signal) {
  return (await send(apiUrl(route, query), { signal })).json();
}

export async function getFile(route, query, signal) {
  return (await send(apiUrl(route, query), { signal })).blob();
}

export async function post(route, body = {}, signal) {
  return JSON.parse(await (await send(apiUrl(route), sending(body, signal))).text(), keepDigits);
}

/** Fetches the file first, so that a refusal is shown in the window and not saved as the file. */
export async function download(route, { query, body, name }) {
  const response = await send(apiUrl(route, query), body && sending(body));
  const link = document.createElement("a");
  link.download = name || decodeURIComponent(response.headers.get("content-disposition")?.split("''")[1] ?? "");
  // With this type a saved page cannot run as part of the window, even if its address is opened.
  link.href = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
