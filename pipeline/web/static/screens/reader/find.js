// Finding within the conversation. The server looks through all of it, and not only through what is loaded.

import { get } from "../../core/api.js";
import { html, useEffect, useRef, useState } from "../../core/preact.js";
import { t } from "../../core/words.js";
import { Icon } from "../../parts/icons.js";
import { Failure } from "../../parts/states.js";
import { stopsIn } from "./highlight.js";
import { blockAt, firstBlockOnScreen, isOnScreen, showMark } from "./scrolling.js";

const NOTHING = { positions: [], terms: [] };
const AFTER_TYPING_MILLISECONDS = 200;

/** `hit` is the block that a search of all conversations chose. The answer has the `text` that it is for. */
export function useMatches(key, text, { dialogue, hit, blockCount }) {
  const [answer, setAnswer] = useState(NOTHING);
  useEffect(() => {
    if (!text.trim()) return setAnswer({ ...NOTHING, text });
    const request = new AbortController();
    const ask = () =>
      get(`matches/${encodeURIComponent(key)}`, { q: text, dialogue, hit }, request.signal).then(
        (found) => setAnswer({ ...found, text }),
        (error) => request.signal.aborted || setAnswer({ ...NOTHING, text, error }),
      );
    const timer = setTimeout(ask, hit === undefined ? AFTER_TYPING_MILLISECONDS : 0);
    return () => {
      clearTimeout(timer);
      request.abort();
    };
  }, [key, text, dialogue, hit, blockCount]);
  return answer;
}

/** The match after or before a block, going round at the ends. Without a block, it is the one on screen. */
export function matchBeyond(positions, position, isBackwards) {
  const from = position ?? Number(firstBlockOnScreen()?.dataset.position ?? 0) - 0.5;
  if (isBackwards) return positions.findLast((each) => each < from) ?? positions.at(-1);
  return positions.find((each) => each > from) ?? positions[0];
}

/** A long block is gone through screen by screen. Returns whether it had more to show. */
function showMoreOf(block, terms, isBackwards) {
  const marks = block ? stopsIn(block, terms) : [];
  if (isBackwards) marks.reverse();
  const lastSeen = marks.findLastIndex(({ range }) => isOnScreen(range));
  const next = lastSeen >= 0 && marks[lastSeen + 1];
  if (next) showMark(next);
  return Boolean(next);
}

export function Find({ text, matches, sought, onType, onChoose }) {
  const field = useRef();
  const { positions, terms } = matches;
  const isAnswered = Boolean(text.trim()) && matches.text === text;

  useEffect(() => {
    // The browser's own find sees only what is loaded. A second press still opens it.
    function onShortcut(event) {
      if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "f") return;
      if (event.target === field.current || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      field.current.focus();
      field.current.select();
    }
    addEventListener("keydown", onShortcut);
    return () => removeEventListener("keydown", onShortcut);
  }, []);

  function step(isBackwards) {
    if (!isAnswered || !positions.length || showMoreOf(blockAt(sought), terms, isBackwards)) return;
    onChoose(matchBeyond(positions, sought, isBackwards), isBackwards);
  }

  function onKeyDown(event) {
    // While Chinese is being composed, Enter belongs to the input method.
    if (event.key === "Enter" && !event.isComposing) step(event.shiftKey);
  }

  const number = positions.indexOf(sought) + 1;
  const count = positions.length;
  const tally = number ? t("find.place", { number, count }) : t(count ? "find.count" : "find.none", { count });
  const stepper = (name, isBackwards) => html`
    <button class="quiet" aria-label=${t(`find.${name}`)} title=${t(`find.${name}`)} disabled=${!count} onClick=${() => step(isBackwards)}>
      <${Icon} name=${name} />
    </button>`;
  return html`
    <div class="reader-find" role="search" aria-label=${t("find.label")}>
      <input ref=${field} type="search" maxlength="1000" value=${text} aria-label=${t("find.label")} placeholder=${t("find.label")}
        onInput=${(event) => onType(event.target.value)} onKeyDown=${onKeyDown} />
      <span class="dim small" role="status">${isAnswered && !matches.error && tally}</span>
      ${text && [stepper("previous", true), stepper("next", false)]}
    </div>
    ${matches.error?.type !== "not_found" && html`<${Failure} error=${matches.error} />`}
  `;
}
