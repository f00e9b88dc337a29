// The keys and passwords in the history. Looking reads every text, so it waits to be asked.

import { ActionButton } from "../../changes/buttons.js";
import { useAnswer } from "../../core/answers.js";
import { joined, moment, titleOf } from "../../core/format.js";
import { html, useState } from "../../core/preact.js";
import { readerUrl } from "../../core/router.js";
import { said, t } from "../../core/words.js";
import { Answer } from "../../parts/states.js";

export function Secrets() {
  const [isAsked, setAsked] = useState(false);
  return html`
    <section class="card">
      <div class="heading">
        <h2 class="grow">${t("secrets.title")}</h2>
        ${!isAsked && html`<button onClick=${() => setAsked(true)}>${t("secrets.look")}</button>`}
      </div>
      ${isAsked && html`<${Found} />`}
    </section>
  `;
}

function Found() {
  const answer = useAnswer("secrets", { every: 60_000 });

  function list({ items }) {
    if (items.length === 0) return html`<p class="dim">${t("secrets.none")}</p>`;
    const numbers = [...new Set(items.map((item) => item.number))];
    return html`
      <p>${t("secrets.advice")}</p>
      <ul class="items">
        ${numbers.map((number) => html`<${Secret} key=${number} holders=${items.filter((item) => item.number === number)} />`)}
      </ul>
    `;
  }

  return html`<${Answer} answer=${answer} waiting=${t("overview.looking")}>${list}<//>`;
}

function Secret({ holders }) {
  const [{ kind_notice, value, first_seen_at, providers }] = holders;
  const sent = providers.length > 0 && t("secrets.sent", { providers: providers.join(t("common.comma")) });
  const keys = holders.filter((holder) => holder.state === "present").map((holder) => holder.session_key);
  return html`
    <li>
      <div class="grow">
        <p><b>${said(kind_notice)}</b> <code>${value}</code></p>
        <p class="dim small">${joined(t("secrets.firstSeen", { time: moment(first_seen_at) }), sent)}</p>
        ${holders.map((holder) => html`<p class="clip"><a href=${readerUrl(holder.found_in, { at: holder.position })}>${titleOf(holder)}</a></p>`)}
      </div>
      ${keys.length > 0 && html`<${ActionButton} action="delete" keys=${keys} />`}
    </li>
  `;
}
