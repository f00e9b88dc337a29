// Sorts days into days, weeks or months, whichever gives a chart that can be read.

import { day, isoDay, month, shortDay } from "../../core/format.js";
import { t } from "../../core/words.js";

const DAY = 86_400_000;
const MOST_PERIODS = 120;
const shifted = (date, days) => new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);
const midnight = (text) => new Date(`${text}T00:00`);

// `start(date, n)` is the first day of the nth period after the one that holds the date.
const DAYS = { start: shifted, label: shortDay, name: day };
const WEEKS = {
  start: (date, n) => shifted(date, 7 * n - ((date.getDay() + 6) % 7)),
  label: shortDay,
  name: (date) => t("usage.weekOf", { day: day(date) }),
};
const MONTHS = { start: (date, n) => new Date(date.getFullYear(), date.getMonth() + n, 1), label: month, name: month };

/** The first of the last so many days, today included. */
export const firstOfLast = (days) => isoDay(shifted(new Date(), 1 - days));

export const dayAfter = (text) => isoDay(shifted(midnight(text), 1));

/** Every period of the range, each with its rows. An open range runs to today, and all time from the first row to the last. */
export function periodsOf(rows, { since, until }) {
  const dated = rows.filter((row) => row.day);
  const end = until ? isoDay(shifted(midnight(until), -1)) : since && isoDay(new Date());
  const days = [...dated.map((row) => row.day), since, end].filter(Boolean).sort();
  if (!days.length) return [];
  const [first, last] = [midnight(days[0]), midnight(days.at(-1))];
  const length = (last - first) / DAY;
  const kind = length <= 62 ? DAYS : length <= 400 ? WEEKS : MONTHS;

  const periods = [];
  for (let start = kind.start(last, 0); periods.length < MOST_PERIODS; start = kind.start(start, -1)) {
    const [from, next] = [isoDay(start), isoDay(kind.start(start, 1))];
    periods.unshift({
      since: since > from ? since : from,
      until: until < next ? until : next,
      label: kind.label(start),
      name: kind.name(start),
      rows: dated.filter((row) => row.day >= from && row.day < next),
    });
    if (start <= first) break;
  }
  return periods;
}
