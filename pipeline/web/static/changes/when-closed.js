// A conversation that DSH has open can be closed there by the plugin, or else be marked to go once DSH is done with it.

import { html } from "../core/preact.js";
import { t } from "../core/words.js";
import { Badge } from "../parts/states.js";
import { ActionButton } from "./buttons.js";
import { planAgain } from "./flow.js";

const isBlockedBy = (item, code) => item.outcome === "blocked" && item.notice?.code === code;
const isWorking = (item) => isBlockedBy(item, "release.busy");
export const isInUse = (item) => isBlockedBy(item, "change.in_use") || isWorking(item);

/** Offers to plan `items` again, if one of them is in use. A backup that was asked for is still made. */
export function OfferWhenClosed({ action, items }) {
  if (action.action !== "delete" || action.when_closed || !items.some(isInUse)) return null;
  const keys = items.map((item) => item.key);
  const offer = () => planAgain({ keys, when_closed: true, permanent: false }, keys);
  const label = items.some(isWorking) ? "release.offerWhenIdle" : "pending.offer";
  return html`<button class="danger" onClick=${offer}>${t(label)}</button>`;
}

export function PendingMark({ sessionKey }) {
  return html`
    <${Badge} kind="warn">${t("pending.badge")}<//>
    <${ActionButton} action="cancel-delete" keys=${[sessionKey]} kind="link small" label=${t("pending.takeBack")} />
  `;
}
