// Which items of a plan are unticked. A plan that is made again must not tick them, nor bring in others unseen.

/** By the subject of a plan, so that it holds after Cancel too. */
const untickedBefore = new Map();

const subjectOf = ({ action, run, tag }) => JSON.stringify([action, run, tag]);
export const openKeys = (plan) => plan.items.filter((item) => !item.outcome).map((item) => item.key);

/** For a plan that the user has just asked for. Asking about one conversation by itself is a clear choice. */
export function firstChoices(action) {
  const unticked = action.keys?.length === 1 ? null : untickedBefore.get(subjectOf(action));
  return { unticked: unticked ?? new Set(), fresh: new Set(), seen: null };
}

/** `seen` is what earlier plans offered. Whatever this one adds is `fresh`, and starts unticked. */
export function choicesFor(plan, { unticked, fresh, seen }) {
  const added = seen ? openKeys(plan).filter((key) => !seen.has(key)) : [];
  return {
    unticked: new Set([...unticked, ...added]),
    fresh: new Set([...fresh, ...added]),
    seen: new Set([...(seen ?? []), ...openKeys(plan)]),
  };
}

export function toggled(action, choices, key) {
  const unticked = new Set(choices.unticked);
  if (!unticked.delete(key)) unticked.add(key);
  untickedBefore.set(subjectOf(action), unticked);
  return { ...choices, unticked };
}

/** Once a selection has been dealt with, the next one starts afresh. A rule would pick the same items again. */
export function forgetChoices(action) {
  if (action.keys) untickedBefore.delete(subjectOf(action));
}
