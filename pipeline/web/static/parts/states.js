// Loading, empty, failed and warned: the states that every screen has.

import { isLoadingText } from "../core/live.js";
import { html } from "../core/preact.js";
import { said, t } from "../core/words.js";
import { Icon } from "./icons.js";

export function Loading({ text = t("common.loading") }) {
  return html`<p class="loading" role="status">${text}</p>`;
}

export function Empty({ icon, title, children }) {
  return html`
    <div class="empty">
      ${icon && html`<${Icon} name=${icon} />`}
      <p class="strong">${title}</p>
      ${children}
    </div>
  `;
}

/** `kind` is "warn", "bad" or "good". */
export function Notice({ kind = "warn", children }) {
  return html`
    <div class=${`notice ${kind}`} role=${kind === "bad" ? "alert" : "status"}>
      <${Icon} name=${kind === "good" ? "check" : "warning"} />
      <div>${children}</div>
    </div>
  `;
}

// The API calls these bad input, although nothing is wrong with what was typed.
const STOPPED_QUERY = ["sql.out_of_time", "sql.out_of_memory"];
// These point at a place in the query, which needs letters of one width.
const QUOTING_SQL = ["sql.failed", "sql.syntax", "sql.unknown_name", "sql.unbound"];

export function Failure({ error, retry }) {
  if (!error) return null;
  const heading = STOPPED_QUERY.includes(error.notice?.code) ? "error.stopped" : `error.${error.type ?? "failed"}`;
  const hasDetail = !["offline", "unauthorized"].includes(error.type);
  return html`
    <${Notice} kind="bad">
      <p class="strong">${t(heading)}</p>
      ${hasDetail && html`<p class=${QUOTING_SQL.includes(error.notice?.code) ? "detail" : "sentence"}>${said(error.notice) ?? error.message}</p>`}
      ${retry && html`<button onClick=${retry}>${t("common.retry")}</button>`}
    <//>
  `;
}

export function Warnings({ notices }) {
  if (!notices?.length) return null;
  return html`<${Notice}>${[...new Set(notices.map(said))].map((text) => html`<p class="sentence">${text}</p>`)}<//>`;
}

/** Shows an answer of `useAnswer`. Its child is a function of the data. Warnings may be hidden if a twin shows them. */
export function Answer({ answer, waiting, hidesWarnings, children }) {
  if (answer.error) return html`<${Failure} error=${answer.error} retry=${answer.reload} />`;
  if (!answer.data) return html`<${Loading} text=${waiting} />`;
  return html`
    <div class="answer" aria-busy=${Boolean(answer.isStale)}>
      ${!hidesWarnings && html`<${Warnings} notices=${answer.data.notices} />`}
      ${children(answer.data)}
    </div>
  `;
}

export function Progress({ stage, done, total }) {
  const label = said(stage) ?? t("common.starting");
  return html`
    <div class="progress">
      ${total ? html`<progress aria-label=${label} value=${done} max=${total} />` : html`<progress key="unknown" aria-label=${label} />`}
      <p class="dim">${label}${total > 0 && ` · ${Math.floor((100 * done) / total)}%`}</p>
    </div>
  `;
}

/** A long sync of a catalog that can already be read. */
export function SyncProgress({ server }) {
  return html`
    <${Progress} stage=${server.stage_notice} done=${server.done} total=${server.total} />
    ${isLoadingText(server) && html`<p class="dim sync-hint">${t("shell.textHint")}</p>`}
  `;
}

export function Badge({ kind = "", children }) {
  return html`<span class=${`badge ${kind}`}>${children}</span>`;
}
