// The filters and the order of the list. They have the same names in the address as in the API.

import { useAnswer } from "../../core/answers.js";
import { tz } from "../../core/api.js";
import { html, useState } from "../../core/preact.js";
import { setQuery } from "../../core/router.js";
import { t } from "../../core/words.js";
import { DateField, Select } from "../../parts/controls.js";
import { Icon } from "../../parts/icons.js";

const STATES = ["active", "pinned", "archived", "trashed", "missing"];
const SIZES = ["10KiB", "100KiB", "1MiB", "10MiB", "100MiB"];
// These come from a figure of the overview, and have no field of their own.
const FROM_FIGURES = ["model", "called_since", "called_until"];
const SAID = ["said_since", "said_until"];
const FILTERS = ["source", "workspace", "tag", "status", "min_size", "since", "until", ...SAID, ...FROM_FIGURES];

export const isFiltered = (query) => FILTERS.some((name) => query[name]);

/** The API refuses a parameter that it does not know, so only the known ones are passed on. */
export function filtersForApi(query) {
  const filters = Object.fromEntries([...FILTERS, "q", "tools", "sort"].map((name) => [name, query[name]]));
  const status = query.status === "all" ? STATES : query.status;
  return { ...filters, status, ranked: Boolean(query.q), hide_orphans: !query.orphans, tz };
}

export function Filters({ query }) {
  const [isOpenOnPhone, setOpenOnPhone] = useState(false);
  const { sources = [], workspaces = [], tags = [] } = useAnswer("choices", { every: 10_000 }).data ?? {};
  const set = (name, value, options) => setQuery({ [name]: value, offset: null }, options);
  const clear = () => setQuery(Object.fromEntries([...FILTERS, "offset"].map((name) => [name, null])));
  const pairs = (choices) => choices.map(({ value, label }) => [value, label || t("common.noWorkspace")]);
  const count = FILTERS.filter((name) => query[name]).length;

  const select = (name, options, unset = t("filter.any")) => html`
    <${Select} label=${t(`filter.${name}`)} value=${query[name]} options=${[["", unset], ...options]} onChange=${(value) => set(name, value)} />`;
  const date = (name) =>
    html`<${DateField} label=${t(`filter.${name}`)} value=${query[name] ?? ""} onChange=${(value) => set(name, value)} />`;

  return html`
    <button class="phone-only" aria-expanded=${isOpenOnPhone} onClick=${() => setOpenOnPhone(!isOpenOnPhone)}>
      ${t("filter.show")}${count > 0 && ` · ${count}`}
    </button>
    <div class=${isOpenOnPhone ? "filters open" : "filters"}>
      ${
        sources.length > 1 &&
        select(
          "source",
          sources.map(({ value }) => [value, value]),
        )
      }
      ${select("workspace", pairs(workspaces))}
      ${select(
        "status",
        [...STATES, "all"].map((state) => [state, t(`state.${state}`)]),
        t("state.usual"),
      )}
      ${select("tag", pairs(tags))}
      ${select(
        "min_size",
        SIZES.map((size) => [size, `≥ ${size.replace(/\d+/, "$& ")}`]),
      )}
      ${date("since")}${date("until")}${query.q && SAID.map(date)}
      ${select(
        "sort",
        ["newest", "oldest", "largest", "costliest", "title"]
          .filter((sort) => query.q || query.sort === sort || sort !== "newest")
          .map((sort) => [sort, t(`sort.${sort}`)]),
        t(query.q ? "sort.best" : "sort.newest"),
      )}
    </div>
    ${
      count > 0 &&
      html`
      <div class="row">
        ${FROM_FIGURES.filter((name) => query[name]).map(
          (name) => html`
          <button class="chip" title=${t("filter.remove")} onClick=${() => set(name, null)}>
            ${t(`filter.${name}`, { value: query[name] })}<${Icon} name="close" />
          </button>`,
        )}
        <button class="link" onClick=${clear}>${t("filter.clear")}</button>
      </div>`
    }
  `;
}
