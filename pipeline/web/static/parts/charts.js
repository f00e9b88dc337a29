// Two charts made of plain elements, so that they reflow, and every bar can be a link.

import { sum } from "../core/format.js";
import { html, useState } from "../core/preact.js";
import { t } from "../core/words.js";

const MOST_LABELS = 6;
const MOST_RANKED = 6;
const percent = (share) => `${100 * share}%`;

/** Round values that cover the range, from the lowest to the highest. */
function ticksFor(low, high) {
  const rough = (high - low || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power;
  const first = Math.floor(low / step);
  const last = Math.max(Math.ceil(high / step), first + 1);
  return Array.from({ length: last - first + 1 }, (_, index) => (first + index) * step);
}

/** Each column has a `label`, a `description`, perhaps an `href`, and `values`, which are stacked. One that `isUnknown` is marked. */
export function Columns({ label, columns, write }) {
  const totals = columns.map((column) => sum(column.values, (value) => value ?? 0));
  const ticks = ticksFor(Math.min(0, ...totals), Math.max(0, ...totals));
  const [low, span] = [ticks[0], ticks.at(-1) - ticks[0]];
  const labelEvery = Math.ceil(columns.length / MOST_LABELS);

  function drawColumn({ label, description, href, values, isUnknown }, index) {
    const total = totals[index];
    const extent = { bottom: percent((Math.min(0, total) - low) / span), height: percent(Math.abs(total) / span) };
    const tag = href ? "a" : "span";
    return html`
      <${tag} class=${index < columns.length / 2 ? "column" : "column late"} href=${href} role=${href ? null : "img"} aria-label=${description}>
        ${
          total !== 0 &&
          html`
          <span class="stack" style=${extent}>
            ${values.map((value, series) => html`<span class=${`series-${series}`} style=${{ height: percent((value ?? 0) / total) }} />`)}
          </span>`
        }
        ${isUnknown && html`<span class="column-unknown">?</span>`}
        <span class="tip">${description}</span>
        ${index % labelEvery === 0 && html`<span class="column-label">${label}</span>`}
      <//>
    `;
  }

  return html`
    <div class="columns" role="group" aria-label=${label}>
      ${ticks.map((tick) => html`<div class="tick" aria-hidden="true" style=${{ bottom: percent((tick - low) / span) }}><span>${write(tick)}</span></div>`)}
      ${columns.map(drawColumn)}
    </div>
  `;
}

/** Each row has a `label`, a `value`, its `text`, and perhaps an `href` and a `series` for its colour. */
export function Ranking({ rows }) {
  const largest = Math.max(...rows.map((row) => Math.abs(row.value ?? 0))) || 1;
  return html`
    <ul class="ranking">
      ${rows.map(
        ({ label, value, text, href, series = 0 }) => html`
        <li>
          <${href ? "a" : "div"} href=${href}>
            <span class="clip" title=${label}>${label}</span>
            <span class="figure">${text}</span>
            <span class="track"><span class=${`series-${series}`} style=${{ width: percent(Math.abs(value ?? 0) / largest) }} /></span>
          <//>
        </li>`,
      )}
    </ul>
  `;
}

/** The first rows of a ranking, and a button for the others. */
export function Largest({ rows }) {
  const [isWhole, setWhole] = useState(false);
  if (!rows.length) return html`<p class="dim">–</p>`;
  const sorted = [...rows].sort((a, b) => b.value - a.value);
  const hidden = isWhole ? 0 : rows.length - MOST_RANKED;
  return html`
    <${Ranking} rows=${isWhole ? sorted : sorted.slice(0, MOST_RANKED)} />
    ${hidden > 0 && html`<button class="link" onClick=${() => setWhole(true)}>${t("common.more", { count: hidden })}</button>`}
  `;
}
