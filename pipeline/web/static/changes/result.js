// What a run did, item by item.

import { joined, size } from "../core/format.js";
import { html, useLayoutEffect, useRef } from "../core/preact.js";
import { named, t } from "../core/words.js";
import { Icon } from "../parts/icons.js";
import { Failure, Notice, Warnings } from "../parts/states.js";
import { dismiss, planAgain, propose } from "./flow.js";
import { Items } from "./items.js";
import { isInUse, OfferWhenClosed } from "./when-closed.js";

// What needs attention comes first.
const ORDER = ["failed", "blocked", "pending", "done", "already_done"];
const CHANGES_SPACE = ["delete", "purge", "empty-trash", "clean", "compress", "gc-attachments"];

export function ResultView({ action, run }) {
  const done = useRef();
  useLayoutEffect(() => done.current.focus(), []);
  const withOutcome = (outcome) => run.items.filter((item) => item.outcome === outcome);
  const counts = ORDER.map((outcome) => [outcome, withOutcome(outcome).length]).filter(([, count]) => count);
  const isClean = run.state === "finished" && !withOutcome("failed").length && !withOutcome("blocked").length;
  const showsSpace = CHANGES_SPACE.includes(action.action) && run.freed_bytes !== null;
  const blockedKeys = withOutcome("blocked").map((item) => item.key);
  // The server drops an upload once its run is over.
  const canPlanAgain = action.action !== "import" && (blockedKeys.length > 0 || run.state === "failed");
  const rest = action.keys && blockedKeys.length ? { keys: blockedKeys } : {};

  return html`
    <div class="dialog-body" tabindex="0">
      <${Failure} error=${run.error} />
      ${
        !run.error &&
        html`
        <${Notice} kind=${isClean ? "good" : "warn"}>
          <p class="strong">
            ${joined(run.state === "cancelled" && t("run.cancelled"), ...counts.map(([outcome, count]) => t("run.count", { outcome: named("outcome", outcome), count })))}
          </p>
          ${showsSpace && html`<p>${t("run.space", { freed: size(run.freed_bytes), trash: size(run.trash_bytes) })}</p>`}
        <//>`
      }
      <${Warnings} notices=${run.notices} />
      <${Items} items=${ORDER.flatMap(withOutcome)} />
    </div>
    <div class="dialog-foot">
      <${OfferWhenClosed} action=${action} items=${run.items.filter(isInUse)} />
      ${canPlanAgain && html`<button onClick=${() => planAgain(rest)}>${t("plan.again")}</button>`}
      ${run.can_be_undone && html`<button onClick=${() => propose({ action: "undo", run: run.id })}><${Icon} name="undo" />${t("action.undo")}</button>`}
      <button ref=${done} class="primary" onClick=${dismiss}>${t("run.close")}</button>
    </div>
  `;
}
