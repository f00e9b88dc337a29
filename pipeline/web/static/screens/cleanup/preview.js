// What a policy would do: the total of each step, and each conversation with its reason.

import { ActionButton } from "../../changes/buttons.js";
import { Reason } from "../../changes/items.js";
import { day, joined, size, titleOf } from "../../core/format.js";
import { html } from "../../core/preact.js";
import { readerUrl, setQuery } from "../../core/router.js";
import { named, t } from "../../core/words.js";
import { Pager, Switch } from "../../parts/controls.js";
import { Badge, Empty } from "../../parts/states.js";

export const PAGE = 20;
const EFFECTS = { reversible: "policy.reversible", lossless: "policy.lossless", destructive: "policy.irreversible" };

export function Steps({ steps }) {
  if (!steps.length) return null;
  return html`
    <ul class="steps">
      ${steps.map(
        ({ step, count, bytes, effect, blocked_notices: blocked }) => html`
        <li class=${effect === "destructive" ? "tile destroys" : "tile"}>
          <span>${named("step", step)}</span>
          <b>${!count && blocked.length ? t("outcome.blocked") : size(bytes)}</b>
          <span class="small">${joined(t("count.items", { count }), t(EFFECTS[effect]))}</span>
          ${blocked.slice(0, 3).map((notice) => html`<${Reason} notice=${notice} />`)}
        </li>`,
      )}
    </ul>
  `;
}

export function Verdicts({ preview: { items, total }, kept, offset }) {
  const show = (changes) => setQuery(changes, { keepScroll: true });
  return html`
    <div class="heading">
      <${Switch} label=${t("screen.conversations")} value=${kept} options=${[
        [false, t("cleanup.going")],
        [true, t("cleanup.staying")],
      ]} onChange=${(kept) => show({ kept, offset: null })} />
      <span class="dim" role="status">${t("count.conversations", { count: total })}</span>
    </div>
    ${total === 0 && html`<${Empty} icon="check" title=${t(kept ? "cleanup.noneStay" : "cleanup.noneGo")}>${!kept && html`<p>${t("cleanup.noneGoHint")}</p>`}<//>`}
    ${items.length > 0 && html`<ul class="items">${items.map((item) => html`<${Verdict} key=${item.session_key} item=${item} />`)}</ul>`}
    <${Pager} offset=${offset} limit=${PAGE} total=${total} onChange=${(offset) => show({ offset: offset || null })} />
  `;
}

function Verdict({ item }) {
  const keys = [item.session_key];
  const facts = joined(
    item.workspace,
    day(item.last_active_at),
    size(item.bytes),
    item.subagents && t("count.subagents", { count: item.subagents }),
    item.rule && t("cleanup.rule", { rule: item.rule }),
  );
  return html`
    <li>
      <div class="grow">
        <a class="clip" href=${readerUrl(item.session_key)}>${titleOf(item)}</a>
        <p class="dim small">${facts}</p>
      </div>
      ${item.keep_reason ? html`<${Badge}>${named("keep", item.keep_reason)}<//>` : html`<${Badge} kind="warn">${named("take", item.take_reason)}<//>`}
      ${!item.keep_reason && html`<${ActionButton} action="tag" tag="keep" keys=${keys} label=${t("cleanup.spare")} />`}
      ${item.keep_reason === "tagged" && html`<${ActionButton} action="untag" tag="keep" keys=${keys} label=${t("cleanup.release")} />`}
    </li>
  `;
}
