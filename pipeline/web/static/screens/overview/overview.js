// The home at a glance. Every figure is a link to what it is made of.

import { PendingMark } from "../../changes/when-closed.js";
import { useAnswer } from "../../core/answers.js";
import { tz } from "../../core/api.js";
import { isEmbedded } from "../../core/embedding.js";
import { costs, joined, shortNumber, number, size, sum, titleOf } from "../../core/format.js";
import { html } from "../../core/preact.js";
import { listUrl, readerUrl, useTitle } from "../../core/router.js";
import { named, t } from "../../core/words.js";
import { Ranking } from "../../parts/charts.js";
import { Answer, Badge, Notice } from "../../parts/states.js";
import { NeedsRepair, Problems } from "./problems.js";
import { Budgets } from "./budgets.js";
import { Usage } from "./usage.js";

const HOST_MAY_RUN = ["host.maybe_process", "host.maybe_unlisted", "host.maybe_locked"];
const BEHIND_DISK = {
  sessions: listUrl({ sort: "largest" }),
  "old generations": listUrl({ sort: "largest" }),
  attachments: "/cleanup",
  trash: "/trash",
};

export function Overview({ place }) {
  useTitle(t("screen.overview"));
  const answer = useAnswer("overview", { query: { tz } });
  const home = answer.data;
  return html`
    <div class="heading">
      <h1>${t("screen.overview")}</h1>
      ${home && html`<span class="dim clip home-path">${home.home}</span>`}
      ${home?.host_notice && !isEmbedded && html`<${Badge} kind="good">${t(HOST_MAY_RUN.includes(home.host_notice.code) ? "overview.hostMayRun" : "overview.hostRunning")}<//>`}
    </div>
    <div class="tiles-place">
      <${Answer} answer=${answer} waiting=${t("overview.looking")}>${(data) => html`<${Tiles} home=${data} />`}<//>
    </div>
    ${home?.waiting_deletes.length > 0 && html`<${WaitingDeletes} conversations=${home.waiting_deletes} />`}
    ${home && html`<${NeedsRepair} problems=${home.problems} />`}
    <${Budgets} />
    <${Usage} query=${place.query} isPartial=${home && hasUnreadLogs(home)} />
    ${home && html`<div class="cards"><${Disk} home=${home} /><${Freeable} home=${home} /><${Problems} home=${home} onChecked=${answer.reload} /></div>`}
  `;
}

/** A home without a sessions folder has no log that could not be read. */
function hasUnreadLogs({ is_partial, problems }) {
  return is_partial && problems.some(({ problem }) => problem !== "no_sessions");
}

function Tiles({ home }) {
  const { month } = home;
  const source = home.other_homes.length ? "local" : null;
  const isPartial = hasUnreadLogs(home);
  const atLeast = (text, isTooLow = isPartial) => (isTooLow ? `≥ ${text}` : text);
  // The size of a log that is compressed is not what that saves.
  const freeable = home.steps && size(sum(home.steps, ({ step, bytes }) => (step === "compress" ? 0 : bytes)));

  let [monthCost, monthNote] = [t("common.unknown"), t("overview.seeProblems")];
  if (month && !month.calls && !isPartial) [monthCost, monthNote] = ["–", t("usage.noCalls")];
  if (month?.calls) {
    const isPriced = Object.keys(month.costs).length > 0;
    monthCost = atLeast(costs(month.costs), isPriced && (isPartial || month.unpriced_calls > 0 || month.unmetered_calls > 0));
    monthNote = joined(
      t("count.tokens", { amount: shortNumber(month.total_tokens) }),
      t("count.calls", { count: month.calls }),
    );
  }

  return html`
    ${isPartial && html`<${Notice}>${t("overview.partial")}<//>`}
    <div class="tiles">
      <${Tile} href=${listUrl({ source })} label=${t("screen.conversations")} figure=${atLeast(number(home.conversations - home.blank))}
        note=${joined(t("count.subagents", { count: home.subagents }), t("overview.inTrash", { count: home.trashed }), home.blank > 0 && t("overview.blank", { count: home.blank }))} />
      <${Tile} href=${listUrl({ source, called_since: month?.name, status: "all", sort: "costliest" })} label=${t("overview.thisMonth")} figure=${monthCost} note=${monthNote} />
      <${Tile} href=${listUrl({ source, sort: "largest" })} label=${t("overview.onDisk")} figure=${size(sum(Object.values(home.disk), Number))}
        note=${t("overview.catalog", { size: size(home.catalog_bytes) })} />
      <${Tile} href="/cleanup" label=${t("overview.freeable")} figure=${freeable ?? t("common.unknown")}
        note=${t(home.has_policy ? "overview.byPolicy" : "overview.byStarter")} />
    </div>
    ${source && html`<p class="dim small">${t("overview.otherHomes", { names: home.other_homes.join(", ") })}</p>`}
  `;
}

function WaitingDeletes({ conversations }) {
  return html`
    <section class="card">
      <h2>${t("release.waiting")}</h2>
      ${conversations.map(
        (each) => html`
        <p class="row"><a class="clip" href=${readerUrl(each.session_key)}>${titleOf(each)}</a><${PendingMark} sessionKey=${each.session_key} /></p>`,
      )}
    </section>
  `;
}

function Tile({ href, label, figure, note }) {
  return html`<a class="tile" href=${href}><span class="dim">${label}</span><b>${figure}</b><span class="dim small">${note}</span></a>`;
}

function Disk({ home }) {
  const rows = Object.entries(home.disk).map(([kind, bytes]) => ({
    label: named("disk", kind),
    value: bytes,
    text: size(bytes),
    href: BEHIND_DISK[kind],
  }));
  return html`
    <section class="card">
      <h2>${t("overview.disk")}</h2>
      ${rows.length ? html`<${Ranking} rows=${rows} />` : html`<p class="dim">${t("overview.noFiles")}</p>`}
    </section>
  `;
}

/** The steps of the plan that Clean up shows. */
function Freeable({ home: { steps, trashed, disk } }) {
  const rows = (steps ?? []).map(({ step, count, bytes, blocked }) => ({
    label: joined(named("step", step), number(count)),
    value: bytes,
    text: !count && blocked.length ? t("outcome.blocked") : size(bytes),
    href: "/cleanup",
    series: 1,
  }));
  return html`
    <section class="card">
      <h2>${t("overview.freeable")}</h2>
      ${rows.length ? html`<${Ranking} rows=${rows} />` : html`<p class="dim">${t(steps ? "plan.nothing" : "overview.seeProblems")}</p>`}
      ${disk.trash > 0 && html`<p><a href="/trash">${joined(t("overview.inTrash", { count: trashed }), size(disk.trash))}</a></p>`}
    </section>
  `;
}
