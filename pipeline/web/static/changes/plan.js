// What a change would do, for the user to agree to.

import { joined, size, sum } from "../core/format.js";
import { html, useLayoutEffect, useRef, useState } from "../core/preact.js";
import { named, t } from "../core/words.js";
import { Check } from "../parts/controls.js";
import { Empty, Notice, Warnings } from "../parts/states.js";
import { apply, dismiss, planAgain, toggle } from "./flow.js";
import { Items } from "./items.js";
import { isInUse, OfferWhenClosed } from "./when-closed.js";

// The flags of an action that can be switched in its plan, which is then made again.
const OPTIONS = { delete: ["backup", "permanent"], import: ["skip_existing", "update"] };
const WHEN_CLOSED_OPTIONS = ["backup"];

const BEFORE_COMMENT = /^(?:"(?:\\.|[^"\\])*"|'[^']*'|[^#])*/;

const destroys = (item) => !item.outcome && item.effect === "destructive";

export function amount(items) {
  const bytes = sum(items, (item) => item.bytes);
  return joined(t("count.items", { count: items.length }), bytes > 0 && size(bytes));
}

function NewPolicy({ text }) {
  const rules = text
    .split("\n")
    .map((line) => line.match(BEFORE_COMMENT)[0].trim())
    .filter(Boolean);
  return html`<p>${t("policy.willRead")}</p><p class="detail"><code>${rules.join("\n")}</code></p>`;
}

export function PlanView({ action, plan, choices }) {
  const [isUnderstood, setUnderstood] = useState(false);
  const firstFocus = useRef();
  useLayoutEffect(() => firstFocus.current.focus(), []);

  const decided = plan.items.filter((item) => item.outcome);
  const open = plan.items.filter((item) => !item.outcome);
  const fresh = open.filter((item) => choices.fresh.has(item.key));
  const known = open.filter((item) => !choices.fresh.has(item.key));
  const isChosen = (item) => !choices.unticked.has(item.key);
  const chosen = open.filter(isChosen);
  const destroyed = chosen.filter(destroys);
  const isSafe = chosen.length > 0 && !destroyed.length;
  const losesNothing = chosen.some((item) => item.effect === "lossless");
  const options = action.when_closed ? WHEN_CLOSED_OPTIONS : (OPTIONS[action.action] ?? []);

  const hasChoice = open.length > 1 || fresh.length > 0 || chosen.length < open.length;
  const list = (items) =>
    html`<${Items} items=${items} skipped=${choices.unticked} onToggle=${hasChoice && toggle} destroys=${(item) => isChosen(item) && destroys(item)} />`;
  return html`
    <div class="dialog-body" tabindex="0">
      <${Warnings} notices=${plan.notices} />
      ${!plan.items.length && html`<${Empty} icon="check" title=${t("plan.nothing")} />`}
      ${destroyed.length > 0 && html`<${Notice} kind="bad">${t("plan.destroys", { count: destroyed.length })}<//>`}
      ${isSafe && html`<p class="dim">${t(losesNothing ? "plan.lossless" : "plan.reversible")}</p>`}
      ${action.release && open.length > 0 && html`<p>${t("release.explained")}</p>`}
      ${action.when_closed && html`<p>${t(action.release ? "release.waitExplained" : "pending.explained")}</p>`}
      ${fresh.length > 0 && html`<${Notice}>${t("plan.fresh", { count: fresh.length })}<//>${list(fresh)}`}
      ${decided.length > 0 && html`<h3>${t("plan.leftOut")} <span class="dim">${amount(decided)}</span></h3>${list(decided)}`}
      ${[...new Set(known.map((item) => item.step))].map(
        (step) => html`
        <h3>${step ? named("step", step) : t("plan.willChange")} <span class="dim">${amount(known.filter((item) => item.step === step && isChosen(item)))}</span></h3>
        ${list(known.filter((item) => item.step === step))}`,
      )}
      ${action.action === "save-policy" && open.length > 0 && html`<${NewPolicy} text=${action.policy} />`}
      <div class="row">
        ${options.map((name) => html`<${Check} label=${t(`option.${name}`)} checked=${action[name]} onChange=${(isOn) => planAgain({ [name]: isOn })} />`)}
      </div>
    </div>
    <div class="dialog-foot">
      ${destroyed.length > 0 && html`<${Check} label=${t("plan.understood")} checked=${isUnderstood} onChange=${setUnderstood} />`}
      <button ref=${isSafe ? null : firstFocus} onClick=${dismiss}>${t("common.cancel")}</button>
      <${OfferWhenClosed} action=${action} items=${[...decided.filter(isInUse), ...open]} />
      ${
        open.length > 0 &&
        html`
        <button ref=${isSafe ? firstFocus : null} class=${destroyed.length ? "destructive" : "primary"}
          disabled=${!chosen.length || (!isSafe && !isUnderstood)} onClick=${apply}>
          ${t(destroyed.length ? "plan.applyForGood" : "plan.apply", { count: chosen.length })}
        </button>`
      }
    </div>
  `;
}
