// The items of a plan or of a run.

import { explain } from "../core/explaining.js";
import { day, joined, size } from "../core/format.js";
import { html, useState } from "../core/preact.js";
import { named, t } from "../core/words.js";
import { Attachment } from "../parts/attachment.js";
import { Badge } from "../parts/states.js";

const AT_A_TIME = 100;
const BADGES = { done: "good", pending: "accent", blocked: "warn", failed: "bad" };

const digestOf = (item) => item.key.slice(item.key.indexOf("sha256:"));

/** With `onToggle`, an item that is still open can be left out. */
export function Items({ items, skipped, onToggle, destroys }) {
  const [shown, setShown] = useState(AT_A_TIME);
  if (!items.length) return null;
  return html`
    <ul class="items">
      ${items.slice(0, shown).map((item) => {
        const isPicture = item.title?.startsWith("image") && item.key.includes("sha256:");
        const name = isPicture ? `${t("attachment.picture")} ${digestOf(item).slice(7, 15)}` : item.title || item.key;
        const facts = joined(
          item.workspace,
          item.last_active_at && day(item.last_active_at),
          item.subagents && t("count.subagents", { count: item.subagents }),
        );
        return html`
          <li>
            ${onToggle && !item.outcome && html`<input type="checkbox" aria-label=${t("plan.include", { title: name })} checked=${!skipped.has(item.key)} onChange=${() => onToggle(item.key)} />`}
            ${isPicture && !item.outcome && html`<${Attachment} attachment=${{ attachment_id: digestOf(item), kind: "image", bytes: null }} isThumbnail />`}
            <div class="grow">
              <p class="clip" title=${item.key}>${name}</p>
              ${facts && html`<p class="dim small">${facts}</p>`}
              ${item.reason && html`<${Reason} reason=${named("take", item.reason)} />`}
            </div>
            ${destroys?.(item) && html`<${Badge} kind="bad">${t("plan.forGood")}<//>`}
            ${item.outcome && html`<${Badge} kind=${BADGES[item.outcome]}>${named("outcome", item.outcome)}<//>`}
            ${item.bytes > 0 && html`<span class="figure dim small">${size(item.bytes)}</span>`}
          </li>`;
      })}
    </ul>
    ${items.length > shown && html`<button onClick=${() => setShown(shown + 5 * AT_A_TIME)}>${t("common.more", { count: items.length - shown })}</button>`}
  `;
}

export function Reason({ reason }) {
  return html`<p class="reason small" title=${reason}>${explain(reason)}</p>`;
}
