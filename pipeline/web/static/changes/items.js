// The items of a plan or of a run.

import { day, joined, size } from "../core/format.js";
import { html, useState } from "../core/preact.js";
import { named, said, t } from "../core/words.js";
import { Attachment } from "../parts/attachment.js";
import { Badge } from "../parts/states.js";

const AT_A_TIME = 100;
const BADGES = { done: "good", pending: "accent", blocked: "warn", failed: "bad" };

const isPicture = (item) => ["image", "image_and_file"].includes(item.kind);
const digestOf = (item) => item.key.slice(item.key.indexOf("sha256:"));

/** Attachments have no names, so the start of the digest tells them apart. */
export function nameOf(item) {
  if (item.key.includes("sha256:")) {
    const kind = isPicture(item) ? t("attachment.picture") : (said(item.title_notice) ?? t("attachment.file"));
    return `${kind} ${digestOf(item).slice(7, 15)}`;
  }
  return said(item.title_notice) || item.title || (item.kind === "conversation" ? t("common.untitled") : item.key);
}

/** With `onToggle`, an item that is still open can be left out. */
export function Items({ items, skipped, onToggle, destroys }) {
  const [shown, setShown] = useState(AT_A_TIME);
  if (!items.length) return null;
  return html`
    <ul class="items">
      ${items.slice(0, shown).map((item) => {
        const name = nameOf(item);
        const facts = joined(
          item.action && named("action", item.action),
          item.workspace,
          item.last_active_at && day(item.last_active_at),
          item.subagents && t("count.subagents", { count: item.subagents }),
        );
        return html`
          <li>
            ${onToggle && !item.outcome && html`<input type="checkbox" aria-label=${t("plan.include", { title: name })} checked=${!skipped.has(item.key)} onChange=${() => onToggle(item.key)} />`}
            ${isPicture(item) && !item.outcome && html`<${Attachment} attachment=${{ attachment_id: digestOf(item), kind: "image", bytes: null }} isThumbnail />`}
            <div class="grow">
              <p class="clip" title=${item.key}>${name}</p>
              ${facts && html`<p class="dim small">${facts}</p>`}
              ${item.notice && html`<${Reason} notice=${item.notice} />`}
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

export function Reason({ notice }) {
  return html`<p class="reason sentence small">${said(notice)}</p>`;
}
