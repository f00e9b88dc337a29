// The life of a change: its plan, the run, and the result. Nothing else in the window applies a plan.

import { get, pause, post } from "../core/api.js";
import { whileChanging } from "../core/live.js";
import { store } from "../core/store.js";
import { choicesFor, firstChoices, forgetChoices, toggled } from "./choices.js";

const POLL_MILLISECONDS = 300;

/** Null, or the `action` and the user's `choices`, with whatever it has so far: `plan`, `isApplying`, `run` and `error`. */
export const change = store(null);

/** Shows the plan for an action of the API. `onDone` is called if its run does anything. */
export function propose(action, onDone) {
  return makePlan({ action, onDone, choices: firstChoices(action) });
}

/** Makes the plan on screen again, with some `fields` of its action changed. `asked` are keys that it may add. */
export function planAgain(fields = {}, asked = []) {
  const { action, onDone, choices } = change.value;
  const seen = choices.seen && new Set([...choices.seen, ...asked]);
  return makePlan({ action: { ...action, ...fields }, onDone, choices: { ...choices, seen } });
}

async function makePlan(wanted) {
  change.set(wanted);
  const outcome = await planOfferingRelease(wanted.action).then(
    ({ action, plan }) => ({ action, plan, choices: choicesFor(plan, wanted.choices) }),
    (error) => ({ error }),
  );
  if (change.value === wanted) change.update(outcome);
}

/** If DSH holds something that its plugin could close, the plan that says so is the one to show. */
async function planOfferingRelease(action) {
  const plan = await post("plans", action.action === "delete" ? { ...action, offer_release: true } : action);
  return { action: plan.releases ? { ...action, release: true } : action, plan };
}

export function toggle(key) {
  change.update({ choices: toggled(change.value.action, change.value.choices, key) });
}

export async function apply() {
  const { action, plan, choices, onDone } = change.value;
  const skip = plan.items.map((item) => item.key).filter((key) => choices.unticked.has(key));
  change.update({ isApplying: true, error: null });
  await whileChanging(async () => {
    try {
      const run = await followRun(await post(`plans/${plan.id}/apply`, { skip }));
      change.update({ run, isApplying: false, isOver: true });
      if (run.items.some((item) => ["done", "pending"].includes(item.outcome))) {
        forgetChoices(action);
        onDone?.();
      }
    } catch (error) {
      change.update({ error, isApplying: false });
    }
  });
}

async function followRun(run) {
  while (run.state === "waiting" || run.state === "running") {
    change.update({ run });
    // Cancel can be pressed before the run has an id, so it is only sent from here.
    if (change.value.isCancelling) await post(`runs/${run.id}/cancel`);
    await pause(POLL_MILLISECONDS);
    run = await get(`runs/${run.id}`);
  }
  return run;
}

export const cancel = () => change.update({ isCancelling: true });
export const dismiss = () => change.set(null);

// Back leaves the screen that a plan was about. A run goes on, and stays in view.
addEventListener("popstate", () => change.value?.isApplying || dismiss());
