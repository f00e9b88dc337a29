// Cost and tokens over time, by model and by workspace.

import { useAnswer } from "../../core/answers.js";
import { tz } from "../../core/api.js";
import { costs, joined, money, shortNumber, shortPlace, sum } from "../../core/format.js";
import { html, useState } from "../../core/preact.js";
import { listUrl, setQuery, wholeNumber } from "../../core/router.js";
import { t } from "../../core/words.js";
import { Columns, Ranking } from "../../parts/charts.js";
import { Switch } from "../../parts/controls.js";
import { Answer, Empty } from "../../parts/states.js";
import { firstOfLast, periodsOf } from "./periods.js";

const REFRESH_MILLISECONDS = 30_000;
const COLOURS = 6; // the last one stands for all further models
const MOST_RANKED = 6;

// Calls count even when their conversation is in the trash.
const callersUrl = (filters) => listUrl({ ...filters, status: "all" });

const lacksTokens = (row) => row.unmetered_calls > 0 || row.incomplete_sessions > 0;

/** What is measured: tokens, or the cost in one currency. `of(rows)` is null if no row knows it. */
function measureOf(name) {
  const read = (row) => (name === "tokens" ? row.total_tokens : row.costs?.[name]) ?? null;
  const write = (value) => (name === "tokens" ? shortNumber(value) : money(value, name));
  const of = (rows) => (rows.some((row) => read(row) !== null) ? sum(rows, (row) => read(row) ?? 0) : null);
  const lacksSome = (row) => lacksTokens(row) || (name !== "tokens" && row.unpriced_calls);

  function describe(rows) {
    const value = of(rows);
    if (value !== null) return (rows.some(lacksSome) ? "≥ " : "") + write(value);
    return name !== "tokens" && rows.some((row) => Object.keys(row.costs ?? {}).length)
      ? t("usage.otherCurrency")
      : write(null);
  }
  return { of, write, describe };
}

export function Usage({ query, isPartial }) {
  const days = wholeNumber(query.days);
  const since = days ? firstOfLast(days) : undefined;
  const overTime = useAnswer("usage", { query: { by: ["day", "model"], since, tz }, every: REFRESH_MILLISECONDS });
  const byWorkspace = useAnswer("usage", { query: { by: "workspace", since, tz }, every: REFRESH_MILLISECONDS });

  const currencies = Object.keys(overTime.data?.total.costs ?? {});
  const measures = [
    ...currencies.map((name) => [name, joined(t("usage.cost"), currencies.length > 1 && name)]),
    ["tokens", t("usage.tokens")],
  ];
  const [measureName] = measures.find(([name]) => name === query.measure) ?? measures[0];
  const measure = measureOf(measureName);
  const ranges = [...[7, 30, 90].map((count) => [count, t("usage.days", { count })]), [undefined, t("usage.allTime")]];
  const choose = (changes) => setQuery(changes, { keepScroll: true });

  const models = modelsOf(overTime.data?.rows ?? [], measure, since);
  const workspaces = (rows) =>
    rows.map((row) => ({
      label: shortPlace(row.workspace) ?? t("common.noWorkspace"),
      value: measure.of([row]),
      text: measure.describe([row]),
      href: row.workspace_key && callersUrl({ workspace: row.workspace_key, called_since: since }),
    }));

  return html`
    <div class="usage">
      <section class="card over-time">
        <div class="heading">
          <h2 class="grow">${t("usage.title")}</h2>
          <${Switch} label=${t("usage.measure")} value=${measureName} options=${measures} onChange=${(measure) => choose({ measure })} />
          <${Switch} label=${t("usage.range")} value=${days} options=${ranges} onChange=${(days) => choose({ days })} />
        </div>
        <${Answer} answer=${overTime}>${(usage) => html`<${OverTime} usage=${usage} models=${models} measure=${measure} since=${since} isPartial=${isPartial} />`}<//>
      </section>
      <section class="card">
        <h2>${t("usage.byModel")}</h2>
        ${overTime.data && html`<${Largest} rows=${models} />`}
      </section>
      <section class="card">
        <h2>${t("usage.byWorkspace")}</h2>
        <${Answer} answer=${byWorkspace} hidesWarnings>${(usage) => html`<${Largest} rows=${workspaces(usage.rows)} />`}<//>
      </section>
    </div>
  `;
}

/** Colours go by tokens, so that a model keeps its own when the measure is switched. */
function modelsOf(rows, measure, since) {
  const tokens = measureOf("tokens").of;
  // An unreadable log has a row too, with no call and so no model.
  return [...new Set(rows.filter((row) => row.calls).map((row) => row.model))]
    .map((model) => ({ model, own: rows.filter((row) => row.model === model) }))
    .sort((a, b) => tokens(b.own) - tokens(a.own))
    .map(({ model, own }, rank) => ({
      model,
      label: model ?? t("common.unknown"),
      value: measure.of(own),
      text: measure.describe(own),
      series: Math.min(rank, COLOURS - 1),
      href: model && callersUrl({ model, called_since: since }),
    }));
}

function OverTime({ usage: { rows, total, list_prices }, models, measure, since, isPartial }) {
  if (!total.calls && isPartial)
    return html`<${Empty} icon="warning" title=${t("usage.unknownCalls")}><p>${t("overview.seeProblems")}</p><//>`;
  if (!total.calls)
    return html`<${Empty} icon="overview" title=${t("usage.noCalls")}><p>${t("usage.noCallsHint")}</p><//>`;
  const seriesOf = new Map(models.map(({ model, series }) => [model, series]));
  const columns = periodsOf(rows, since).map((period) => ({
    label: period.label,
    description: joined(period.name, period.rows.length ? measure.describe(period.rows) : t("usage.noCalls")),
    href: period.rows.length ? callersUrl({ called_since: period.since, called_until: period.until }) : undefined,
    isUnknown: period.rows.length > 0 && measure.of(period.rows) === null,
    values: Array.from({ length: COLOURS }, (_, series) =>
      measure.of(period.rows.filter((row) => seriesOf.get(row.model) === series)),
    ),
  }));
  const caveats = [
    total.unmetered_calls && t("usage.unmetered", { count: total.unmetered_calls }),

    list_prices && t("usage.listPrices"),
  ];
  const isCostPartial = Object.keys(total.costs ?? {}).length > 0 && (lacksTokens(total) || total.unpriced_calls > 0);
  const figures = [
    ["usage.cost", (isCostPartial ? "≥ " : "") + costs(total.costs)],
    ["usage.tokens", measureOf("tokens").describe([total])],
    ["usage.output", shortNumber(total.output_tokens)],
    ["usage.cached", shortNumber(total.cache_read_tokens)],
    ["usage.calls", shortNumber(total.calls)],
  ];
  return html`
    <a class="totals" href=${callersUrl({ called_since: since })}>
      ${figures.map(([key, text]) => html`<span><span class="dim small">${t(key)}</span><b>${text}</b></span>`)}
    </a>
    <${Columns} label=${t("usage.title")} columns=${columns} write=${measure.write} />
    <p class="dim small">${caveats.filter(Boolean).join(" ")}</p>
  `;
}

function Largest({ rows }) {
  const [isWhole, setWhole] = useState(false);
  if (!rows.length) return html`<p class="dim">–</p>`;
  const sorted = [...rows].sort((a, b) => b.value - a.value);
  const hidden = isWhole ? 0 : rows.length - MOST_RANKED;
  return html`
    <${Ranking} rows=${isWhole ? sorted : sorted.slice(0, MOST_RANKED)} />
    ${hidden > 0 && html`<button class="link" onClick=${() => setWhole(true)}>${t("common.more", { count: hidden })}</button>`}
  `;
}
