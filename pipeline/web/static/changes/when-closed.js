// A conversation that DSH has open cannot be moved now, but it can be marked to go once DSH lets go of it.

import { html } from "../core/preact.js";
import { t } from "../core/words.js";
import { Badge } from "../parts/states.js";
import { ActionButton } from "./buttons.js";
import { planAgain } from "./flow.js";

export const isInUse = (item) => item.outcome === "blocked" && item.notice?.code === "change.in_use";

/** Offers to plan `items` again, if one of them is in use. A backup that was asked for is still made. */
export function OfferWhenClosed({ action, items }) {
  if (action.action !== "delete" || action.when_closed || !items.some(isInUse)) return null;
  const keys = items.map((item) => item.key);
  const offer = () => planAgain({ keys, when_closed: true, permanent: false }, keys);
  return html`<button class="danger" onClick=${offer}>${t("pending.offer")}</button>`;
}

export function PendingMark({ sessionKey }) {
  return html`
    <${Badge} kind="warn">${t("pending.badge")}<//>
    <${ActionButton} action="cancel-delete" keys=${[sessionKey]} kind="link small" label=${t("pending.takeBack")} />
  `;
}
