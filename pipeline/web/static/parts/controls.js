// Small controls, each with its label.

import { html, useEffect, useState } from "../core/preact.js";
import { setQuery } from "../core/router.js";
import { t } from "../core/words.js";

/** `options` are pairs of a value and its label. A value from the address that is not among them is added. */
export function Select({ label, value = "", options, onChange }) {
  const all = options.some(([each]) => each === value) ? options : [...options, [value, value]];
  return html`
    <label class="labelled">
      <span>${label}</span>
      <select aria-label=${label} value=${value} onChange=${(event) => onChange(event.target.value)}>
        ${all.map(([each, text]) => html`<option key=${each} value=${each}>${text}</option>`)}
      </select>
    </label>
  `;
}

export function Check({ label, checked, onChange }) {
  return html`
    <label class="check">
      <input type="checkbox" checked=${Boolean(checked)} onChange=${(event) => onChange(event.target.checked)} />
      ${label}
    </label>
  `;
}

/** A few options side by side, of which one is on. */
export function Switch({ label, value, options, onChange }) {
  return html`
    <div class="switch" role="group" aria-label=${label}>
      ${options.map(([each, text]) => html`<button aria-pressed=${each === value} onClick=${() => onChange(each)}>${text}</button>`)}
    </div>
  `;
}

const lastPageOf = (total, limit) => Math.max(0, Math.ceil(total / limit) - 1) * limit;

/** Goes back to the last page of an `answer` when the one on screen has lost all its rows. */
export function useLastPage(answer, offset, limit, onChange = (last) => setQuery({ offset: last || null }, { replace: true })) {
  const total = answer.isStale ? undefined : answer.data?.total;
  useEffect(() => {
    if (offset > 0 && offset >= total) onChange(lastPageOf(total, limit));
  }, [offset, total]);
}

export function Pager({ offset, limit, total, onChange }) {
  if (total <= limit && !offset) return null;
  const last = Math.min(offset + limit, total);
  const lastPage = lastPageOf(total, limit);
  return html`
    <div class="pager">
      <span class="dim">${offset < total && t("pager.range", { first: offset + 1, last, total })}</span>
      <button disabled=${!offset} onClick=${() => onChange(Math.min(Math.max(0, offset - limit), lastPage))}>${t("pager.previous")}</button>
      <button disabled=${last >= total} onClick=${() => onChange(offset + limit)}>${t("pager.next")}</button>
    </div>
  `;
}

/** A year that is being typed passes through 0002 and 0020, which must neither be asked for nor be wiped. */
export function DateField({ label, value, onChange }) {
  const [partial, setPartial] = useState(null);
  function change({ target }) {
    setPartial(target.validity.valid ? null : target.value);
    if (target.validity.valid) onChange(target.value);
  }
  return html`
    <label class="labelled">
      <span>${label}</span>
      <input type="date" min="1970-01-01" max="2999-12-31" value=${partial ?? value} onChange=${change} onBlur=${() => setPartial(null)} />
    </label>
  `;
}
