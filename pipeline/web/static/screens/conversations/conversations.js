// The list of conversations: search, filter, select and act.

import { ImportButton, SelectionActions } from "../../changes/buttons.js";
import { useAnswer, useTask } from "../../core/answers.js";
import { get } from "../../core/api.js";
import { html } from "../../core/preact.js";
import { setQuery, useTitle, wholeNumber } from "../../core/router.js";
import { store } from "../../core/store.js";
import { t } from "../../core/words.js";
import { Pager, useLastPage } from "../../parts/controls.js";
import { SelectionBar, SelectPage, useSelection } from "../../parts/selection.js";
import { Answer, Empty, Failure, Loading } from "../../parts/states.js";
import { Filters, filtersForApi, isFiltered } from "./filters.js";
import { Row } from "./row.js";
import { Search } from "./search.js";

const PAGE = 50;
// Kept outside the screen, so that reading one of them does not lose the selection.
const chosen = store(new Set());

export function Conversations({ place: { query } }) {
  useTitle(t("screen.conversations"));
  const filters = filtersForApi(query);
  const offset = wholeNumber(query.offset) ?? 0;
  const answer = useAnswer("conversations", {
    query: { ...filters, offset, limit: PAGE },
    every: filters.q ? 5000 : 500,
  });
  useLastPage(answer, offset, PAGE);
  const selection = useSelection(chosen, answer.data?.items.map((item) => item.session_key) ?? []);
  const selecting = useTask();
  const selectAll = () => selecting.run(async () => selection.mark((await get("keys", filters)).keys, true));
  const searchesTools = filters.q && filters.tools;

  const list = ({ items, total }) =>
    total === 0
      ? html`<${Nothing} query=${query} />`
      : html`
    <div class="list" onKeyDown=${moveWithArrows}>
      <div class="list-head">
        <${SelectPage} selection=${selection} />
        <span role="status">${t("count.conversations", { count: total })}</span>
        ${total > items.length && html`<button class="link" disabled=${selecting.isBusy} onClick=${selectAll}>${t("selection.all", { count: total })}</button>`}
      </div>
      <ul>${items.map((item) => html`<${Row} key=${item.session_key} item=${item} words=${query.q} selection=${selection} />`)}</ul>
    </div>
    <${Pager} offset=${offset} limit=${PAGE} total=${total} onChange=${(offset) => setQuery({ offset: offset || null })} />
  `;

  return html`
    <div class="heading"><h1 class="grow">${t("screen.conversations")}</h1><${ImportButton} /></div>
    <${Search} query=${query} />
    <${Filters} query=${query} />
    <${Failure} error=${selecting.error} />
    ${searchesTools && answer.isStale && html`<${Loading} text=${t("search.slow")} />`}
    <${Answer} answer=${answer}>${list}<//>
    <${SelectionBar} selection=${selection}><${SelectionActions} selection=${selection} /><//>
  `;
}

function Nothing({ query }) {
  if (!query.q && !isFiltered(query))
    return html`<${Empty} icon="conversations" title=${t("list.none")}><p>${t("list.noneHint")}</p><//>`;
  return html`
    <${Empty} icon="search" title=${t("list.noMatch")}>
      <p>${t("list.noMatchHint")}</p>
      ${query.q && !query.tools && html`<button onClick=${() => setQuery({ tools: true })}>${t("search.tryTools")}</button>`}
    <//>
  `;
}

function moveWithArrows(event) {
  const row = event.target.closest("li");
  if (!row || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
  event.preventDefault();
  const next = event.key === "ArrowDown" ? (row.nextElementSibling ?? row) : row.previousElementSibling;
  (next?.querySelector(event.target.matches("input") ? "input" : "a") ?? document.getElementById("search")).focus();
}
