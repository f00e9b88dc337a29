// Shows the change under way, at whichever stage it is.

import { live } from "../core/live.js";
import { html } from "../core/preact.js";
import { useStore } from "../core/store.js";
import { t } from "../core/words.js";
import { Dialog } from "../parts/dialog.js";
import { Failure, Loading, Progress, SyncProgress } from "../parts/states.js";
import { apply, cancel, change, dismiss, planAgain } from "./flow.js";
import { PlanView } from "./plan.js";
import { ResultView } from "./result.js";

export function ChangeDialog() {
  const current = useStore(change);
  if (!current) return null;
  const { action } = current;
  const title = t(action.when_closed ? "pending.offer" : `action.${action.permanent ? "purge" : action.action}`);
  return html`
    <${Dialog} title=${action.tag ? `${title} · ${action.tag}` : title} onClose=${current.isApplying ? null : dismiss}>
      <${Stage} ...${current} />
    <//>
  `;
}

function Stage({ action, choices, plan, run, error, isApplying, isCancelling, isOver }) {
  const server = useStore(live);
  if (error) {
    // Applying a plan again only finds its run, so this is safe after a lost connection.
    const retry = plan && error.type === "offline" ? apply : () => planAgain();
    return html`<div class="dialog-body"><${Failure} error=${error} retry=${error.type !== "bad_input" && retry} /></div>`;
  }
  if (!plan) return html`<div class="dialog-body"><${Loading} text=${t("plan.making")} /></div>`;
  if (isOver) return html`<${ResultView} action=${action} run=${run} />`;
  if (!isApplying) return html`<${PlanView} key=${plan.id} action=${action} plan=${plan} choices=${choices} />`;
  const progress =
    run?.state === "waiting" && server.stage_notice
      ? html`<${SyncProgress} server=${server} />`
      : html`<${Progress} stage=${run?.stage_notice} done=${run?.done} total=${run?.total} />`;
  return html`
    <div class="dialog-body">${progress}</div>
    <div class="dialog-foot">
      <button disabled=${isCancelling} onClick=${cancel}>${t(isCancelling ? "run.cancelling" : "common.cancel")}</button>
    </div>
  `;
}
