// The stretch of a conversation that the reader holds. It grows at either end, and follows a live log.

import { get } from "../../core/api.js";
import { store } from "../../core/store.js";

const PAGE = 60;
const NEWEST = 20; // enough for most appends, and quick to render

/**
 * `state` has `summary`, `blocks`, `notices`, `error`, the cursors `older` and `newer`, and the `cause` of its last
 * change: "opened", "older", "newer", "appended" or "refreshed".
 */
export function transcript(key, dialogue) {
  const state = store({ blocks: [] });
  const stopped = new AbortController();
  // The address may hold a prefix, or `last`, which could come to mean another conversation.
  const wholeKey = () => state.value.summary?.session_key ?? key;
  const read = (query) =>
    get(
      `transcripts/${encodeURIComponent(wholeKey())}`,
      { html: true, dialogue, limit: PAGE, ...query },
      stopped.signal,
    );
  const lastPosition = () => state.value.blocks.at(-1)?.position ?? -1;

  // One request at a time, so that each builds on the blocks of the one before. Of two in a row, the later is made.
  let queue = Promise.resolve();
  const waiting = new Map();
  function inTurn(work) {
    return (argument) => {
      const isWaiting = waiting.has(work);
      waiting.set(work, argument);
      if (isWaiting) return;
      queue = queue.then(async () => {
        const latest = waiting.get(work);
        waiting.delete(work);
        try {
          state.update({ ...(await work(latest)), error: null });
        } catch (error) {
          if (!stopped.signal.aborted) state.update({ error, cause: "refreshed" });
        }
      });
    };
  }

  /** Around a position, or at the end. */
  async function open(position) {
    const page = await read({ around: position }).catch((error) => {
      // The log may have been cut short since the link was made.
      if (error.type === "not_found" && position !== undefined) return read();
      throw error;
    });
    const { summary, blocks, notices } = page;
    return {
      summary,
      blocks,
      notices,
      older: page.older_cursor,
      newer: page.newer_cursor,
      cause: "opened",
      openedAt: position,
    };
  }

  async function older() {
    if (!state.value.older) return { cause: "refreshed" };
    const page = await read({ before: state.value.older });
    return { blocks: [...page.blocks, ...state.value.blocks], older: page.older_cursor, cause: "older" };
  }

  /** A page, and as many before it as are needed to meet the blocks that are held. Its blocks replace theirs. */
  async function extend(query) {
    const page = await read(query);
    let { blocks, older_cursor: cursor } = page;
    while (cursor && cursor > lastPosition() + 1) {
      const earlier = await read({ before: cursor });
      [blocks, cursor] = [[...earlier.blocks, ...blocks], earlier.older_cursor];
    }
    const held = state.value.blocks.filter((block) => block.position < (cursor ?? 0));
    const joined = { blocks: [...held, ...blocks], older: held.length ? state.value.older : cursor };
    return { ...joined, summary: page.summary, notices: page.notices, newer: page.newer_cursor };
  }

  async function newer() {
    if (!state.value.newer) return { cause: "refreshed" };
    return { ...(await extend({ before: state.value.newer })), cause: "newer" };
  }

  /** The newest blocks are not enough, since a result can arrive for any call of a turn that was still going on. */
  async function withResults(blocks, sinceTurn) {
    const isAwaited = (block) => block.status === "unfinished" && block.turn >= sinceTurn;
    let awaited = blocks.filter(isAwaited);
    const fresh = new Map();
    while (awaited.length) {
      const page = await read({ before: awaited.at(-1).position + 1 });
      for (const block of page.blocks) fresh.set(block.position, block);
      awaited = awaited.filter((block) => block.position < (page.older_cursor ?? 0));
    }
    return blocks.map((block) => fresh.get(block.position) ?? block);
  }

  async function refresh() {
    const before = state.value;
    if (!before.summary) return open();
    const fresh = before.newer
      ? { summary: (await read({ limit: 1, html: false })).summary }
      : await extend({ limit: NEWEST });
    fresh.blocks = await withResults(fresh.blocks ?? before.blocks, before.blocks.at(-1)?.turn);
    return { ...fresh, cause: fresh.summary.block_count > before.summary.block_count ? "appended" : "refreshed" };
  }

  return {
    state,
    open: inTurn(open),
    older: inTurn(older),
    newer: inTurn(newer),
    refresh: inTurn(refresh),
    stop: () => stopped.abort(),
  };
}
