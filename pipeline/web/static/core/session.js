// Who this tab is signed in as.
//
// A browser would send a cookie to every port of the host, and share it between all tabs. So each tab keeps the secret
// in its own storage. A new tab has none, and asks the open tabs of the user who was last at work.

import { recall, remember } from "./storage.js";
import { store } from "./store.js";

const OTHER_TABS_MILLISECONDS = 1000;
const otherTabs = new BroadcastChannel("dshdb.session");

/**
 * `user` is a name, or "" on a server for one user. Without a `secret`, `problem` says why there is none:
 * "missing", "wrong" or "expired". With neither, the answer is still on its way.
 */
export const session = store({});

function keep(next) {
  remember("sessionStorage", "session", { user: next.user, secret: next.secret });
  session.set(next);
}

function noteUser() {
  if (session.value.secret) remember("localStorage", "lastUser", session.value.user);
}

/** Takes a secret, or a whole address that holds one. Returns whether the server accepts it. */
export async function signIn(typed) {
  const secret = /[?&]token=\s*([^&#\s]*)/.exec(typed)?.[1] ?? typed.trim();
  if (!/^[ -~]+$/.test(secret)) return false; // no header could carry it
  const response = await fetch("/api/v1/status", { headers: bearer(secret) });
  if (response.status === 401) return false;
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const user = (await response.json()).user ?? "";
  const isAnotherUser = session.value.user !== undefined && session.value.user !== user;
  keep({ user, secret });
  noteUser();
  otherTabs.postMessage({ type: "offer", user, secret });
  if (isAnotherUser) location.reload(); // the page still holds answers that were meant for the other
  return true;
}

/** In all tabs of this user. */
export function signOut() {
  otherTabs.postMessage({ type: "sign-out", user: session.value.user });
  remember("localStorage", "lastUser", null);
  forgetEverything();
}

function forgetEverything() {
  remember("sessionStorage", "session", null);
  remember("sessionStorage", "ticket", null);
  remember("sessionStorage", "draft", null);
  location.replace("/");
}

/** For a secret that the server has refused. The tab stays with its user. */
export function expire(secret) {
  if (secret === session.value.secret) keep({ user: session.value.user, problem: "expired" });
}

export const bearer = (secret) => ({ authorization: `Bearer ${secret}` });

function takeFromAddress(name) {
  const url = new URL(location.href);
  const value = url.searchParams.get(name);
  if (value === null) return null;
  url.searchParams.delete(name);
  history.replaceState(history.state, "", url);
  return value;
}

// The server turns a right token into a ticket, so a token that arrives here is a wrong one.
const wrongToken = takeFromAddress("token");
// Stored at once, in case the tab is reloaded before it has the secret.
const ticket = takeFromAddress("ticket") ?? recall("sessionStorage", "ticket");
remember("sessionStorage", "ticket", ticket);

async function signInWithTicket() {
  const response = await fetch("/sign-in", { method: "POST", headers: bearer(ticket) });
  if (response.ok) await signIn((await response.json()).secret);
  remember("sessionStorage", "ticket", null);
  await fetch("/sign-in", { method: "DELETE", headers: bearer(ticket), keepalive: true });
}

function askOtherTabs(user) {
  session.set({ user });
  otherTabs.postMessage({ type: "ask", user });
  setTimeout(() => session.value.secret || session.update({ problem: "missing" }), OTHER_TABS_MILLISECONDS);
}

export async function startSession() {
  if (wrongToken !== null) return session.set({ problem: wrongToken ? "wrong" : "missing" });
  if (ticket) await signInWithTicket().catch(() => {}); // the form then asks for the secret
  if (session.value.secret) return;
  const own = recall("sessionStorage", "session");
  const user = own?.user ?? recall("localStorage", "lastUser");
  if (own?.secret) session.set(own);
  else if (user === null) session.set({ problem: "missing" });
  else askOtherTabs(user);
}

otherTabs.addEventListener("message", ({ data }) => {
  const { user, secret } = session.value;
  if (data.user !== user) return;
  if (data.type === "ask" && secret) otherTabs.postMessage({ type: "offer", user, secret });
  if (data.type === "offer" && !secret) keep({ user, secret: data.secret });
  if (data.type === "sign-out") forgetEverything();
});

// Whichever way a link is opened in a new tab, one of these comes first.
for (const event of ["pointerdown", "keydown", "focus"]) addEventListener(event, noteUser, { capture: true });
