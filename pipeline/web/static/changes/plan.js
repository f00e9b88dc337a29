// What a change would do, for the user to agree to.

import { joined, size, sum } from "../core/format.js";
import { html, useLayoutEffect, useRef, useState } from "../core/preact.js";
import { named, t } from "../core/words.js";
import { Check } from "../parts/controls.js";
import { Empty, Notice, Warnings } from "../parts/states.js";
import { apply, dismiss, propose } from "./flow.js";
import { Items } from "./items.js";
import { isInUse, OfferWhenClosed } from "./when-closed.js";

// The flags of an action that can be switched in its plan, which is then made again.
const OPTIONS = { delete: ["backup", "permanent"], import: ["skip_existing"] };

export function amount(items) {
  const bytes = sum(items, (item) => item.bytes);
  return joined(t("count.items", { count: items.length }), bytes > 0 && size(bytes));
}

export function PlanView({ action, plan, onDone }) {
  const [skipped, setSkipped] = useState(new Set());
  const [isUnderstood, setUnderstood] = useState(false);
  const firstFocus = useRef();
  useLayoutEffect(() => firstFocus.current.focus(), []);

  // Compressing, and taking back a waiting delete, cannot be undone either, but they lose nothing.
  const takesBack = action.action === "cancel-delete";
  const compresses = (item) => (item.step ?? action.action) === "compress";
  const destroys = (item) => !item.outcome && !item.is_reversible && !compresses(item) && !takesBack;
  const decided = plan.items.filter((item) => item.outcome);
  const open = plan.items.filter((item) => !item.outcome);
  const chosen = open.filter((item) => !skipped.has(item.key));
  const destroyed = chosen.filter(destroys);
  const isSafe = chosen.length > 0 && !destroyed.length;

  function toggle(key) {
    const next = new Set(skipped);
    if (!next.delete(key)) next.add(key);
    setSkipped(next);
  }

  const list = (items) =>
    html`<${Items} items=${items} skipped=${skipped} onToggle=${open.length > 1 && toggle} destroys=${destroys} />`;
  return html`
    <div class="dialog-body" tabindex="0">
      <${Warnings} warnings=${plan.warnings} />
      ${!plan.items.length && html`<${Empty} icon="check" title=${t("plan.nothing")} />`}
      ${destroyed.length > 0 && html`<${Notice} kind="bad">${t("plan.destroys", { count: destroyed.length })}<//>`}
      ${isSafe && !takesBack && html`<p class="dim">${t(chosen.some(compresses) ? "plan.compresses" : "plan.reversible")}</p>`}
      ${action.when_closed && html`<p>${t("pending.explained")}</p>`}
      ${decided.length > 0 && html`<h3>${t("plan.leftOut")} <span class="dim">${amount(decided)}</span></h3>${list(decided)}`}
      ${[...new Set(open.map((item) => item.step))].map(
        (step) => html`
        <h3>${step ? named("step", step) : t("plan.willChange")} <span class="dim">${amount(chosen.filter((item) => item.step === step))}</span></h3>
        ${list(open.filter((item) => item.step === step))}`,
      )}
      <div class="row">
        ${
          !action.when_closed &&
          OPTIONS[action.action]?.map(
            (name) => html`
          <${Check} label=${t(`option.${name}`)} checked=${action[name]} onChange=${(isOn) => propose({ ...action, [name]: isOn }, onDone)} />`,
          )
        }
      </div>
    </div>
    <div class="dialog-foot">
      ${destroyed.length > 0 && html`<${Check} label=${t("plan.understood")} checked=${isUnderstood} onChange=${setUnderstood} />`}
      <button ref=${isSafe ? null : firstFocus} onClick=${dismiss}>${t("common.cancel")}</button>
      <${OfferWhenClosed} action=${action} items=${[...decided.filter(isInUse), ...chosen]} onDone=${onDone} />
      ${
        open.length > 0 &&
        html`
        <button ref=${isSafe ? firstFocus : null} class=${destroyed.length ? "destructive" : "primary"}
          disabled=${!chosen.length || (!isSafe && !isUnderstood)} onClick=${() => apply([...skipped])}>
          ${t(destroyed.length ? "plan.applyForGood" : "plan.apply", { count: chosen.length })}
        </button>`
      }
    </div>
  `;
}
