// Follows the server's state, and says when what is on screen may be out of date.

import { get, pause } from "./api.js";
import { session } from "./session.js";
import { store } from "./store.js";

const RETRY_MILLISECONDS = 2000;
// A sync reports every log that it reads, which is more often than anybody can look.
const BETWEEN_POLLS = 100;

/** The answer of `status`, and `isOffline` while there is none. */
export const live = store({});

/** It is set at every change. `isEdit` means that it was made by a person or by dshdb, and `isOwn` in this window. */
export const news = store({});

let isChanging = false;

/** Screens are left alone during a run, since what they show may be half moved. */
export async function whileChanging(work) {
  isChanging = true;
  try {
    return await work();
  } finally {
    isChanging = false;
    // By then the screens have been drawn again, so one that was just left asks for nothing.
    setTimeout(() => news.set({ isEdit: true, isOwn: true }));
  }
}

export const isLoadingText = (server) => server.stage_notice?.code === "log.stage_loading_text";

export const canChange = () => !live.value.is_read_only;

export async function followServer() {
  for (;;) {
    while (!session.value.secret) await sessionChange();
    while (document.hidden && live.value.is_ready) await visibilityChange();
    // A browser has six connections to a server, so hidden tabs must not hold one each.
    const hidden = new AbortController();
    const abort = () => hidden.abort();
    document.addEventListener("visibilitychange", abort);
    try {
      const after = live.value.isOffline ? undefined : live.value.generation;
      accept(await get("status", { after }, hidden.signal));
      await pause(BETWEEN_POLLS);
    } catch (error) {
      if (error.type === "unauthorized") live.set({});
      if (hidden.signal.aborted || error.type === "unauthorized") continue;
      live.update({ isOffline: true });
      await pause(RETRY_MILLISECONDS);
    } finally {
      document.removeEventListener("visibilitychange", abort);
    }
  }
}

function sessionChange() {
  return new Promise((resolve) => {
    const stopListening = session.listen(() => {
      stopListening();
      resolve();
    });
  });
}

function visibilityChange() {
  return new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}

function accept(status) {
  const { generation, edits, ...shown } = status;
  const { generation: generationBefore, edits: editsBefore, ...shownBefore } = live.value;
  // A new generation alone is no reason to draw the whole window again.
  if (JSON.stringify(shown) === JSON.stringify(shownBefore)) Object.assign(live.value, { generation, edits });
  else live.set(status);
  const hasChanged = generation !== generationBefore || shownBefore.isOffline;
  if (hasChanged && !isChanging) news.set({ isEdit: editsBefore !== undefined && edits !== editsBefore });
}
