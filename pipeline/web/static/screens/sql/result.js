// A query's rows. Those that name a conversation lead to it, and can be selected.

import { DownloadButton, SelectionActions } from "../../changes/buttons.js";
import { tz } from "../../core/api.js";
import { html, useMemo, useState } from "../../core/preact.js";
import { readerUrl } from "../../core/router.js";
import { store } from "../../core/store.js";
import { t } from "../../core/words.js";
import { Pager, Switch } from "../../parts/controls.js";
import { SelectionBar, SelectOne, SelectPage, useSelection } from "../../parts/selection.js";
import { Empty, Notice } from "../../parts/states.js";
import { Chart, isNumeric } from "./chart.js";

const PAGE = 100;
const LONGEST_CELL = 300;
const KEY_COLUMNS = ["session_key", "conversation", "root_key"];

// Calls are still counted after their conversation is gone, under such a key.
const isKey = (value) => typeof value === "string" && value !== "" && !/^(purged|removed):/.test(value);
const keysIn = (rows, column) => [...new Set(rows.map((row) => row[column]).filter(isKey))];

// Kept outside the screen, so that reading one of the rows does not lose the selection.
let last = { sql: null, keys: new Set() };

/** What was ticked for this query before, as far as it is still among the rows. */
function selectionFor(sql, allKeys) {
  const chosen = store(new Set(last.sql === sql ? allKeys.filter((key) => last.keys.has(key)) : []));
  chosen.listen((keys) => {
    last = { sql, keys };
  });
  return chosen;
}

export function Result({ sql, result }) {
  const { columns, types, rows } = result;
  const [view, setView] = useState("table");
  const [offset, setOffset] = useState(0);
  const page = rows.slice(offset, offset + PAGE);
  const keyColumn = KEY_COLUMNS.map((name) => columns.indexOf(name)).find((index) => index >= 0);
  const allKeys = useMemo(() => keysIn(rows, keyColumn), [rows]);
  const chosen = useMemo(() => selectionFor(sql, allKeys), []);
  const selection = useSelection(chosen, keysIn(page, keyColumn));
  const alignment = types.map((type) => (isNumeric(type) ? "figure" : ""));

  const table = () => html`
    <div class="grid" tabindex="0" role="region" aria-label=${t("sql.table")}>
      <table>
        <thead>
          <tr>
            ${allKeys.length > 0 && html`<td><${SelectPage} selection=${selection} /></td>`}
            ${columns.map((name, index) => html`<th class=${alignment[index]} title=${types[index]}>${name}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${page.map(
            (row, number) => html`
            <tr key=${offset + number}>
              ${allKeys.length > 0 && html`<td>${isKey(row[keyColumn]) && html`<${SelectOne} selection=${selection} id=${row[keyColumn]} title=${row[keyColumn]} />`}</td>`}
              ${row.map((value, index) => html`<td class=${alignment[index]}><${Cell} value=${value} column=${columns[index]} /></td>`)}
            </tr>`,
          )}
        </tbody>
      </table>
    </div>
    <${Pager} offset=${offset} limit=${PAGE} total=${rows.length} onChange=${setOffset} />
  `;

  return html`
    <div class="heading">
      <${Switch} label=${t("sql.view")} value=${view} options=${[
        ["table", t("sql.table")],
        ["chart", t("sql.chart")],
      ]} onChange=${setView} />
      <span class="dim grow" role="status">${t("count.rows", { count: rows.length })}</span>
      ${allKeys.length > 0 && html`<button onClick=${() => selection.mark(allKeys, true)}>${t("sql.select", { count: allKeys.length })}</button>`}
      <${DownloadButton} label=${t("sql.csv")} route="sql/csv" body=${{ sql, tz }} />
    </div>
    ${result.is_truncated && html`<${Notice}>${t("sql.truncated")}<//>`}
    ${!rows.length ? html`<${Empty} title=${t("sql.noRows")} />` : view === "table" ? table() : html`<${Chart} result=${result} />`}
    <${SelectionBar} selection=${selection}><${SelectionActions} selection=${selection} /><//>
  `;
}

function textOf(value) {
  if (typeof value === "object")
    return JSON.stringify(value, (_, each) => (typeof each === "bigint" ? String(each) : each));
  // The digits of a fraction after the fifteenth are only the noise of binary arithmetic.
  return String(typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(15)) : value);
}

function Cell({ value, column }) {
  const [isWhole, setWhole] = useState(false);
  if (value === null) return html`<i class="dim">NULL</i>`;
  if (KEY_COLUMNS.includes(column) && isKey(value))
    return html`<a class="clip key" href=${readerUrl(value)} title=${value}>${value}</a>`;
  const text = textOf(value);
  if (isWhole || text.length <= LONGEST_CELL) return html`<div class="cell">${text}</div>`;
  return html`<div class="cell">${text.slice(0, LONGEST_CELL)}… <button class="link" onClick=${() => setWhole(true)}>${t("reader.showWhole")}</button></div>`;
}
