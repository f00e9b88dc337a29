// Numbers and times for people. What is not known is said to be unknown, and is never shown as 0.

import { look } from "./look.js";
import { t } from "./words.js";

const SIZE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const formats = new Map();

/** Making a format takes far longer than using one. */
function format(kind, options) {
  const lang = look.value.lang;
  const key = JSON.stringify([kind, lang, options]);
  if (!formats.has(key)) formats.set(key, new Intl[kind](lang, options));
  return formats.get(key);
}

function ifKnown(write) {
  return (value, ...rest) => (value === null || value === undefined ? t("common.unknown") : write(value, ...rest));
}

export const number = ifKnown((value) => format("NumberFormat", { maximumFractionDigits: 6 }).format(value));

/** Chinese has no short form below 10,000, where a rounded number would look exact. */
export const shortNumber = ifKnown((value) => {
  const parts = format("NumberFormat", { notation: "compact", maximumSignificantDigits: 3 }).formatToParts(value);
  const isShortened = parts.some(({ type }) => type === "compact");
  return isShortened ? parts.map((part) => part.value).join("") : number(value);
});

export const size = ifKnown((bytes) => {
  const power = Math.min(Math.floor(Math.log2(Math.max(Math.abs(bytes), 1)) / 10), SIZE_UNITS.length - 1);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${SIZE_UNITS[power]}`;
});

export const money = ifKnown((amount, currency) => {
  // One call costs a fraction of a cent, which must not look free.
  const digits =
    amount && amount < 0.1 ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  const sign = { USD: "$", CNY: "¥", EUR: "€" }[currency] ?? `${currency} `;
  return sign + format("NumberFormat", digits).format(amount);
});

/** `amounts` is by currency. Currencies are never converted. */
export function costs(amounts) {
  const parts = Object.entries(amounts ?? {}).map(([currency, amount]) => money(amount, currency));
  return parts.join(" + ") || t("common.unknown");
}

function timeFormat(options) {
  return ifKnown((time) => format("DateTimeFormat", options).format(new Date(time)));
}

export const day = timeFormat({ dateStyle: "medium" });
export const shortDay = timeFormat({ month: "short", day: "numeric" });
export const month = timeFormat({ year: "numeric", month: "short" });
export const moment = timeFormat({ dateStyle: "medium", timeStyle: "short" });
const clock = timeFormat({ timeStyle: "short" });

/** The time of day for today, and the date for any other day. */
export const when = ifKnown((time) => (day(time) === day(Date.now()) ? clock(time) : day(time)));

/** Such as 2026-10-31, on the browser's calendar. */
export function isoDay(date) {
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, "0"))
    .join("-");
}

/** A workspace without a title goes by its path, whose end says the most. */
export const shortPlace = (workspace) => workspace?.replace(/^(?:[a-z]:)?[\\/].{10,}([\\/][^\\/]+[\\/]?)$/i, "…$1");

export const titleOf = (conversation) => conversation.title || t("common.untitled");
export const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
