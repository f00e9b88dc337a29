// What the money went on, and where less could have been paid.

import { useAnswer } from "../../core/answers.js";
import { tz } from "../../core/api.js";
import { costs, joined, money, shortNumber, titleOf } from "../../core/format.js";
import { html } from "../../core/preact.js";
import { readerUrl } from "../../core/router.js";
import { said, t } from "../../core/words.js";
import { Largest } from "../../parts/charts.js";
import { Answer, Notice } from "../../parts/states.js";

const REFRESH_MILLISECONDS = 60_000;

export function Why({ range }) {
  const answer = useAnswer("why", { query: { ...range, tz }, every: REFRESH_MILLISECONDS });
  if (answer.data?.calls === 0) return null;
  return html`
    <section class="card why">
      <h2>${t("why.title")}</h2>
      <${Answer} answer=${answer} hidesWarnings>${(bill) => html`<div class="why-halves"><${Parts} bill=${bill} /><${Findings} bill=${bill} /></div>`}<//>
    </section>
  `;
}

const tokens = (count) => t("count.tokens", { amount: shortNumber(count) });

function Parts({ bill }) {
  const atLeast = bill.is_partial ? "≥ " : "";
  const rows = bill.parts.map((part) => ({
    label: said(part.label_notice),
    value: part.share,
    text: atLeast + (Object.keys(part.costs).length ? costs(part.costs) : tokens(part.tokens)),
  }));
  return html`<div><h3>${t("why.parts")}</h3><${Largest} rows=${rows} /></div>`;
}

function Findings({ bill: { findings } }) {
  if (!findings.length) return html`<div><${Notice} kind="good">${t("why.nothing")}<//></div>`;
  return html`
    <div>
      <h3>${t("why.findings")}</h3>
      <ol class="why-findings">
        ${findings.map(
          (finding) => html`
          <li>
            <b>${finding.cost === null ? tokens(finding.tokens) : money(finding.cost, finding.currency)}</b>
            <div>
              <p>${said(finding.notice)}</p>
              <p class="dim">${said(finding.remedy_notice)}</p>
              ${
                finding.session_key &&
                html`<a href=${readerUrl(finding.session_key, { at: finding.position })}>
                  ${joined(titleOf(finding), finding.turn !== null && t("reader.turn", { turn: finding.turn }))}
                </a>`
              }
            </div>
          </li>`,
        )}
      </ol>
    </div>
  `;
}
