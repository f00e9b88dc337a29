// The days that the overview is about. In the address, `days` counts back from today; `first` and `last` are both included.

import { isoDay, month } from "../../core/format.js";
import { html } from "../../core/preact.js";
import { setQuery, wholeNumber } from "../../core/router.js";
import { t } from "../../core/words.js";
import { DateField, Select, Switch } from "../../parts/controls.js";
import { dayAfter, firstOfLast } from "./periods.js";

/** Anybody can edit the address. */
const validDay = (text) => (/^[12]\d{3}-\d\d-\d\d$/.test(text) && isoDay(new Date(`${text}T00:00`)) === text ? text : undefined);

/** As the API takes it: `until` is the first day that is left out. */
export function rangeOf(query) {
  const [days, last] = [wholeNumber(query.days), validDay(query.last)];
  if (days) return { since: firstOfLast(days) };
  return { since: validDay(query.first), until: last && dayAfter(last) };
}

function daysOfMonth(name) {
  const [year, number] = name.split("-").map(Number);
  return { first: `${name}-01`, last: isoDay(new Date(year, number, 0)) };
}

/** `months` are those that have calls, such as 2026-10. */
export function RangeChoice({ query, months }) {
  const days = wholeNumber(query.days) || undefined;
  const [first, last] = days ? [] : [validDay(query.first), validDay(query.last)];
  const choose = (range) => setQuery({ days: null, first: null, last: null, ...range }, { keepScroll: true });
  const lengths = [...[7, 30, 90].map((count) => [count, t("usage.days", { count })]), [undefined, t("usage.allTime")]];
  const chosenMonth = months.find((name) => daysOfMonth(name).first === first && daysOfMonth(name).last === last);
  const monthOptions = [["", "–"], ...months.map((name) => [name, month(`${name}-01T00:00`)])];
  return html`
    <div class="range-choice">
      <${Switch} label=${t("usage.range")} value=${first || last ? null : days} options=${lengths} onChange=${(days) => choose({ days })} />
      <${Select} label=${t("range.month")} value=${chosenMonth} options=${monthOptions} onChange=${(name) => choose(name && daysOfMonth(name))} />
      <${DateField} label=${t("range.first")} value=${first ?? ""} onChange=${(first) => choose({ first, last })} />
      <${DateField} label=${t("range.last")} value=${last ?? ""} onChange=${(last) => choose({ first, last })} />
    </div>
  `;
}
