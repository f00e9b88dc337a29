// The list of conversations: search, filter, select and act.

import { ImportButton, SelectionActions } from "../../changes/buttons.js";
import { MoveButton } from "../../changes/move.js";
import { useAnswer, useTask } from "../../core/answers.js";
import { get } from "../../core/api.js";
import { isLoadingText, live } from "../../core/live.js";
import { html, useLayoutEffect, useState } from "../../core/preact.js";
import { noteForBack, setQuery, useTitle, wholeNumber } from "../../core/router.js";
import { store, useStore } from "../../core/store.js";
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
  // The earlier list would pass for the result of the search.
  const waitsForText = isLoadingText(useStore(live)) && filters.q && answer.isStale;
  const selectAll = () => selecting.run(async () => selection.mark((await get("keys", filters)).keys, true));
  const searchesTools = filters.q && filters.tools;

  const leaveSearch = useFocusOnResults(answer, query.q ?? "");
  useFocusOnBack(answer);

  // A conversation that holds only some of the words is never selected unless the user picks it.
  const withAllWords = (items) => items.filter((item) => item.has_all_words).map((item) => item.session_key);
  const list = ({ items, total, with_all_words: count }) =>
    total === 0
      ? html`<${Nothing} query=${query} />`
      : html`
    <div class="list" onKeyDown=${moveWithArrows} onClick=${noteLink}>
      <div class="list-head">
        <${SelectPage} selection=${{ ...selection, pageKeys: withAllWords(items) }} />
        <span role="status">${t("count.conversations", { count: total })}</span>
        ${count > 0 && (count < total || total > items.length) && html`<button class="link" disabled=${selecting.isBusy || answer.isStale} onClick=${selectAll}>${t(count < total ? "search.selectWithAllWords" : "selection.all", { count })}</button>`}
      </div>
      <ul>${items.map((item) => html`<${Row} key=${item.session_key} item=${item} words=${query.q} selection=${selection} />`)}</ul>
    </div>
    <${Pager} offset=${offset} limit=${PAGE} total=${total} onChange=${(offset) => setQuery({ offset: offset || null })} />
  `;

  return html`
    <div class="heading"><h1 class="grow">${t("screen.conversations")}</h1><${MoveButton} /><${ImportButton} /></div>
    <${Search} query=${query} onLeave=${leaveSearch} />
    <${Filters} query=${query} />
    <${Orphans} isShown=${query.orphans} hidden=${answer.data?.hidden_orphans} />
    <${Failure} error=${selecting.error} />
    ${searchesTools && answer.isStale && !waitsForText && html`<${Loading} text=${t("search.slow")} />`}
    ${waitsForText ? html`<${Loading} text=${t("search.waitsForText")} />` : html`<${Answer} answer=${answer}>${list}<//>`}
    <${SelectionBar} selection=${selection}><${SelectionActions} selection=${selection} /><//>
  `;
}

/** Returns a function that asks for the focus to go to the first result, once the list answers the typed words. */
function useFocusOnResults(answer, words) {
  const [wanted, setWanted] = useState(null);
  const isReady = wanted?.words === words && !answer.isStale;
  useLayoutEffect(() => {
    if (!isReady) return;
    setWanted(null);
    if (document.activeElement?.id !== "search") return;
    const first = document.querySelector(".list li a");
    first?.focus();
    if (wanted.opens) first?.click();
  }, [isReady]);
  return setWanted;
}

function noteLink(event) {
  const link = event.target.closest("a");
  if (link) noteForBack({ link: link.getAttribute("href") });
}

function useFocusOnBack(answer) {
  const isListed = Boolean(answer.data);
  useLayoutEffect(() => {
    const href = history.state?.link;
    if (!isListed || !href) return;
    // The shell moves the focus to a new screen's start, so this comes after it.
    const timer = setTimeout(() =>
      document.querySelector(`.list a[href="${CSS.escape(href)}"]`)?.focus({ preventScroll: true }),
    );
    return () => clearTimeout(timer);
  }, [isListed]);
}

function Orphans({ isShown, hidden }) {
  if (!isShown && !hidden) return null;
  return html`
    <div class="row">
      <button class="link" onClick=${() => setQuery({ orphans: !isShown, offset: null })}>
        ${isShown ? t("search.hideOrphans") : t("search.showOrphans", { count: hidden })}
      </button>
    </div>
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
