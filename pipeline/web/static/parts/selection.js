// Choosing conversations, on one page or across many.

import { html, useRef } from "../core/preact.js";
import { useStore } from "../core/store.js";
import { t } from "../core/words.js";
import { Icon } from "./icons.js";

/** `chosen` is a store with a set of keys, and `pageKeys` are those on screen, in order. */
export function useSelection(chosen, pageKeys) {
  const keys = useStore(chosen);
  const lastClicked = useRef();

  function mark(some, isOn) {
    const next = new Set(chosen.value);
    for (const key of some) isOn ? next.add(key) : next.delete(key);
    chosen.set(next);
  }

  /** With Shift, everything since the last click goes the same way. */
  function click(key, event) {
    const [from, to] = [pageKeys.indexOf(lastClicked.current), pageKeys.indexOf(key)];
    const isRange = event.shiftKey && from >= 0;
    mark(isRange ? pageKeys.slice(Math.min(from, to), Math.max(from, to) + 1) : [key], event.target.checked);
    lastClicked.current = key;
  }

  return { keys, pageKeys, mark, click, clear: () => chosen.set(new Set()) };
}

export function SelectOne({ selection, id, title }) {
  return html`<input type="checkbox" aria-label=${t("selection.one", { title })} checked=${selection.keys.has(id)} onClick=${(event) => selection.click(id, event)} />`;
}

export function SelectPage({ selection: { keys, pageKeys, mark } }) {
  const count = pageKeys.filter((key) => keys.has(key)).length;
  const isAll = count > 0 && count === pageKeys.length;
  return html`<input type="checkbox" aria-label=${t("selection.page")} checked=${isAll} indeterminate=${count > 0 && !isAll} onClick=${() => mark(pageKeys, !isAll)} />`;
}

/** Its children are what can be done with the selection. */
export function SelectionBar({ selection, children }) {
  if (!selection.keys.size) return null;
  const unseen = selection.keys.size - new Set(selection.pageKeys.filter((key) => selection.keys.has(key))).size;
  return html`
    <section class="selection-bar" aria-label=${t("selection.bar")}>
      <button class="quiet" aria-label=${t("selection.clear")} title=${t("selection.clear")} onClick=${selection.clear}><${Icon} name="close" /></button>
      <span class="strong" role="status">${t("selection.count", { count: selection.keys.size })}</span>
      ${unseen > 0 && html`<span class="dim">${t("selection.unseen", { count: unseen })}</span>`}
      ${children}
    </section>
  `;
}
