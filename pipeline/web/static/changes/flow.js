// The life of a change: its plan, the run, and the result. Nothing else in the window applies a plan.

import { get, pause, post } from "../core/api.js";
import { whileChanging } from "../core/live.js";
import { store } from "../core/store.js";

const POLL_MILLISECONDS = 300;

/** Null, or the `action` with whatever it has so far: `plan`, `isApplying`, `run` and `error`. */
export const change = store(null);

/** Shows the plan for an action of the API. `onDone` is called if its run does anything. */
export async function propose(action, onDone) {
  change.set({ action, onDone });
  const outcome = await post("plans", action).then(
    (plan) => ({ plan }),
    (error) => ({ error }),
  );
  if (change.value?.action === action) change.update(outcome);
}

export async function apply(skip) {
  const { plan, onDone } = change.value;
  change.update({ isApplying: true, skip, error: null });
  await whileChanging(async () => {
    try {
      const run = await followRun(await post(`plans/${plan.id}/apply`, { skip }));
      change.update({ run, isApplying: false, isOver: true });
      if (run.items.some((item) => ["done", "pending"].includes(item.outcome))) onDone?.();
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
