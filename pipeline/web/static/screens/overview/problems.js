// What is wrong in the home: each kind once, with the conversations that have it.

import { ActionButton } from "../../changes/buttons.js";
import { useTask } from "../../core/answers.js";
import { get } from "../../core/api.js";
import { titleOf } from "../../core/format.js";
import { html } from "../../core/preact.js";
import { readerUrl } from "../../core/router.js";
import { named, said, t } from "../../core/words.js";
import { Failure, Notice } from "../../parts/states.js";

const MOST_NAMED = 5;

export function Problems({ home: { problems, unchecked, policy_error_notice: policyError }, onChecked }) {
  const isWell = !problems.length && !policyError;
  return html`
    <section class=${isWell ? "card" : "card problems"}>
      <div class="heading">
        <h2 class="grow">${t("overview.problems")}</h2>
        ${problems.some((each) => each.can_be_repaired) && html`<${ActionButton} action="repair" every=${true} kind="primary" label=${t("findings.repairAll")} />`}
      </div>
      ${isWell && !unchecked && html`<${Notice} kind="good">${t("overview.noProblems")}<//>`}
      ${unchecked > 0 && html`<${Unchecked} count=${unchecked} onChecked=${onChecked} />`}
      ${policyError && html`<${Notice}><a href="/cleanup">${t("overview.badPolicy")}</a><p class="sentence">${said(policyError)}</p><//>`}
      ${grouped(problems, (each) => each.problem).map((findings) => html`<${Kind} findings=${findings} />`)}
      ${!isWell && html`<p><a href=${`/sql#${encodeURIComponent("from findings")}`}>${t("overview.allProblems")}</a></p>`}
    </section>
  `;
}

/** The problems stand last on the page, and a conversation that does not open cannot wait for that. */
export function NeedsRepair({ problems }) {
  const count = new Set(problems.filter((each) => each.can_be_repaired).map((each) => each.root_key)).size;
  if (count === 0) return null;
  return html`
    <${Notice}>
      <p class="row">
        <span class="grow">${t("findings.needRepair", { count })}</span>
        <${ActionButton} action="repair" every=${true} label=${t("findings.seeRepair")} />
      </p>
    <//>
  `;
}

function grouped(findings, keyOf) {
  const groups = new Map();
  for (const finding of findings) {
    if (!groups.has(keyOf(finding))) groups.set(keyOf(finding), []);
    groups.get(keyOf(finding)).push(finding);
  }
  return [...groups.values()];
}

function Unchecked({ count, onChecked }) {
  const { run, isBusy, error } = useTask();
  const check = () => run(() => get("findings").then(onChecked));
  return html`
    <p class="row">
      <span class="dim">${t("findings.unchecked", { count })}</span>
      <button disabled=${isBusy} onClick=${check}>${t(isBusy ? "findings.checking" : "findings.check")}</button>
    </p>
    <${Failure} error=${error} retry=${check} />
  `;
}

function Kind({ findings }) {
  const [{ problem, remedy_notice, can_be_repaired }] = findings;
  const subjects = grouped(findings, (each) => each.root_key ?? each.subject);
  return html`
    <${Notice}>
      <p class="strong">${named("problem", problem)}</p>
      ${subjects.slice(0, MOST_NAMED).map(([first]) => html`<${Subject} finding=${first} />`)}
      ${subjects.length > MOST_NAMED && html`<p class="dim">${t("findings.more", { count: subjects.length - MOST_NAMED })}</p>`}
      <p>${can_be_repaired ? t("findings.canBeRepaired") : said(remedy_notice)}</p>
    <//>
  `;
}

function Subject({ finding: { subject, root_key, root_title, notice } }) {
  const name = root_key ? html`<a href=${readerUrl(root_key)}>${titleOf({ title: root_title })}</a>` : subject;
  return html`<p class="detail">${name} · ${said(notice)}</p>`;
}
