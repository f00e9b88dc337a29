// One column of numbers against another column, in the order of the rows.

import { number, shortNumber } from "../../core/format.js";
import { html, useState } from "../../core/preact.js";
import { t } from "../../core/words.js";
import { Columns, Ranking } from "../../parts/charts.js";
import { Select } from "../../parts/controls.js";
import { Empty } from "../../parts/states.js";

const MOST_BARS = 100;

export const isNumeric = (type) => /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(.*\))$/.test(type);

export function Chart({ result: { columns, types, rows } }) {
  const numeric = columns.map((_, index) => index).filter((index) => isNumeric(types[index]));
  const [labelColumn, setLabelColumn] = useState(Math.max(0, columns.indexOf("title")));
  const [valueColumn, setValueColumn] = useState(numeric.find((index) => index !== labelColumn) ?? numeric[0]);
  if (!numeric.length) return html`<${Empty} icon="overview" title=${t("sql.noNumbers")} />`;

  const bars = rows.slice(0, MOST_BARS).map((row) => {
    const value =
      row[valueColumn] !== null && Number.isFinite(Number(row[valueColumn])) ? Number(row[valueColumn]) : null;
    return { label: String(row[labelColumn] ?? "NULL"), value, text: number(value) };
  });
  // Names are easier to read beside their bars. Times and numbers belong on an axis, and so do values below zero.
  const hasAxis =
    /^(DATE|TIME)/.test(types[labelColumn]) || isNumeric(types[labelColumn]) || bars.some(({ value }) => value < 0);
  const clockOf = (label) => label.slice(11, 16);
  const hasHours = types[labelColumn].startsWith("TIMESTAMP") && new Set(bars.map(({ label }) => clockOf(label))).size > 1;
  const onAxis = (label) => (hasHours ? `${label.slice(5, 10)} ${clockOf(label)}` : label.slice(0, 10));
  const options = (indexes) => indexes.map((index) => [String(index), columns[index]]);

  return html`
    <div class="card">
      <div class="row">
        <${Select} label=${t("sql.labels")} value=${String(labelColumn)} options=${options([...columns.keys()])} onChange=${(index) => setLabelColumn(Number(index))} />
        <${Select} label=${t("sql.values")} value=${String(valueColumn)} options=${options(numeric)} onChange=${(index) => setValueColumn(Number(index))} />
      </div>
      ${
        hasAxis
          ? html`<${Columns} label=${t("sql.chart")} write=${shortNumber} columns=${bars.map(({ label, value, text }) => ({ label: onAxis(label), description: `${label} · ${text}`, values: [value], isUnknown: value === null }))} />`
          : html`<${Ranking} rows=${bars} />`
      }
      ${rows.length > MOST_BARS && html`<p class="dim small">${t("sql.firstRows", { count: MOST_BARS })}</p>`}
    </div>
  `;
}
