// Cost and tokens over time, by model and by workspace.

import { useAnswer } from "../../core/answers.js";
import { tz } from "../../core/api.js";
import { costs, joined, money, shortNumber, shortPlace, sum } from "../../core/format.js";
import { html } from "../../core/preact.js";
import { listUrl, setQuery } from "../../core/router.js";
import { t } from "../../core/words.js";
import { Columns, Largest } from "../../parts/charts.js";
import { Switch } from "../../parts/controls.js";
import { Answer, Empty } from "../../parts/states.js";
import { periodsOf } from "./periods.js";
import { RangeChoice, rangeOf } from "./range.js";
import { Why } from "./why.js";

const REFRESH_MILLISECONDS = 30_000;
const COLOURS = 6; // the last one stands for all further models

// Calls count even when their conversation is in the trash.
const callersUrl = ({ since, until }, filters) =>
  listUrl({ ...filters, called_since: since, called_until: until, status: "all", sort: "costliest" });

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
  const range = rangeOf(query);
  const overTime = useAnswer("usage", { query: { by: ["day", "model"], ...range, tz }, every: REFRESH_MILLISECONDS });
  const byWorkspace = useAnswer("usage", { query: { by: "workspace", ...range, tz }, every: REFRESH_MILLISECONDS });
  const byMonth = useAnswer("usage", { query: { by: "month", tz }, every: REFRESH_MILLISECONDS });
  const months = (byMonth.data?.rows ?? []).filter((row) => row.month && row.calls).map((row) => row.month);
  // The calls of purged conversations still count, but a workspace that has no others leads nowhere.
  const listed = useAnswer("choices", { every: REFRESH_MILLISECONDS }).data?.workspaces ?? [];
  const isListed = (key) => listed.some(({ value }) => value === key);

  const currencies = Object.keys(overTime.data?.total.costs ?? {});
  const measures = [
    ...currencies.map((name) => [name, joined(t("usage.cost"), currencies.length > 1 && name)]),
    ["tokens", t("usage.tokens")],
  ];
  const [measureName] = measures.find(([name]) => name === query.measure) ?? measures[0];
  const measure = measureOf(measureName);
  const choose = (changes) => setQuery(changes, { keepScroll: true });

  const models = modelsOf(overTime.data?.rows ?? [], measure, range);
  const workspaces = (rows) =>
    rows.map((row) => ({
      label: shortPlace(row.workspace) ?? t("common.noWorkspace"),
      value: measure.of([row]),
      text: measure.describe([row]),
      href: isListed(row.workspace_key) ? callersUrl(range, { workspace: row.workspace_key }) : undefined,
    }));

  // Why is asked for last, since it takes longest and the figures would wait behind it.
  return html`
    <${RangeChoice} query=${query} months=${months.reverse()} />
    <div class="usage">
      <section class="card over-time">
        <div class="heading">
          <h2 class="grow">${t("usage.title")}</h2>
          <${Switch} label=${t("usage.measure")} value=${measureName} options=${measures} onChange=${(measure) => choose({ measure })} />
        </div>
        <${Answer} answer=${overTime}>${(usage) => html`<${OverTime} usage=${usage} models=${models} measure=${measure} range=${range} isPartial=${isPartial} />`}<//>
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
    ${byMonth.data && html`<${Why} range=${range} />`}
  `;
}

/** Colours go by tokens, so that a model keeps its own when the measure is switched. */
function modelsOf(rows, measure, range) {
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
      href: model && callersUrl(range, { model }),
    }));
}

function OverTime({ usage: { rows, total, list_prices }, models, measure, range, isPartial }) {
  if (!total.calls && isPartial)
    return html`<${Empty} icon="warning" title=${t("usage.unknownCalls")}><p>${t("overview.seeProblems")}</p><//>`;
  if (!total.calls)
    return html`<${Empty} icon="overview" title=${t("usage.noCalls")}><p>${t("usage.noCallsHint")}</p><//>`;
  const seriesOf = new Map(models.map(({ model, series }) => [model, series]));
  const columns = periodsOf(rows, range).map((period) => ({
    label: period.label,
    description: joined(period.name, period.rows.length ? measure.describe(period.rows) : t("usage.noCalls")),
    href: period.rows.length ? callersUrl(period) : undefined,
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
    <a class="totals" href=${callersUrl(range)}>
      ${figures.map(([key, text]) => html`<span><span class="dim small">${t(key)}</span><b>${text}</b></span>`)}
    </a>
    <${Columns} label=${t("usage.title")} columns=${columns} write=${measure.write} />
    <p class="dim small">${caveats.filter(Boolean).join(" ")}</p>
  `;
}
