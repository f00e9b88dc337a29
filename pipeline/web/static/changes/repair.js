// The mark of a conversation in which a check found a fault.

import { html } from "../core/preact.js";
import { t } from "../core/words.js";
import { Badge } from "../parts/states.js";
import { ActionButton } from "./buttons.js";

export function FaultMark({ conversation: { session_key, is_faulty, can_be_repaired } }) {
  return html`
    ${is_faulty && html`<${Badge} kind="bad">${t("findings.faulty")}<//>`}
    ${can_be_repaired && html`<${ActionButton} action="repair" keys=${[session_key]} kind="link small" label=${t("findings.repair")} />`}
  `;
}
