// What is in the trash, to read, restore or remove for good.

import { ActionButton } from "../../changes/buttons.js";
import { useAnswer, useTask } from "../../core/answers.js";
import { get } from "../../core/api.js";
import { joined, moment, size, titleOf } from "../../core/format.js";
import { html } from "../../core/preact.js";
import { readerUrl, setQuery, wholeNumber } from "../../core/router.js";
import { store } from "../../core/store.js";
import { said, t } from "../../core/words.js";
import { Pager, useLastPage } from "../../parts/controls.js";
import { SelectionBar, SelectOne, SelectPage, useSelection } from "../../parts/selection.js";
import { Answer, Empty, Failure } from "../../parts/states.js";
import { Heading } from "./heading.js";

const PAGE = 50;
// Kept outside the screen, so that reading one of them does not lose the selection.
const chosen = store(new Set());

export function Trash({ place }) {
  const offset = wholeNumber(place.query.offset) ?? 0;
  const answer = useAnswer("trash", { query: { offset, limit: PAGE }, every: 2000 });
  useLastPage(answer, offset, PAGE);
  const selection = useSelection(chosen, answer.data?.items.map((item) => item.session_key) ?? []);
  const selecting = useTask();
  const selectAll = () =>
    selecting.run(async () => selection.mark((await get("keys", { status: "trashed" })).keys, true));
  const holdsAny = answer.data?.total > 0 || answer.data?.set_aside.length > 0;
  const buttons = (keys) =>
    ["restore", "purge"].map(
      (action) => html`<${ActionButton} action=${action} keys=${keys} onDone=${() => selection.mark(keys, false)} />`,
    );

  const row = (item) => html`
    <li key=${item.session_key}>
      <${SelectOne} selection=${selection} id=${item.session_key} title=${titleOf(item)} />
      <div class="grow">
        <a class="clip" href=${readerUrl(item.session_key)}>${titleOf(item)}</a>
        <p class="dim small">
          ${joined(item.source !== "local" && item.source, item.workspace, size(item.bytes), item.subagents && t("count.subagents", { count: item.subagents }), t("trash.since", { time: moment(item.trashed_at) }))}
        </p>
      </div>
      <div class="row">${buttons([item.session_key])}</div>
    </li>
  `;

  const list = ({ items, total, total_bytes, set_aside }) => html`
    ${!holdsAny && html`<${Empty} icon="trash" title=${t("trash.empty")}><p>${t("trash.emptyHint")}</p><//>`}
    ${
      total > 0 &&
      html`
      <div class="list">
        <div class="list-head">
          <${SelectPage} selection=${selection} />
          <span>${joined(t("count.conversations", { count: total }), size(total_bytes))}</span>
          ${total > items.length && html`<button class="link" disabled=${selecting.isBusy} onClick=${selectAll}>${t("selection.all", { count: total })}</button>`}
        </div>
        <ul class="items">${items.map(row)}</ul>
      </div>`
    }
    <${Pager} offset=${offset} limit=${PAGE} total=${total} onChange=${(offset) => setQuery({ offset: offset || null })} />
    ${
      set_aside.length > 0 &&
      html`
      <section class="card">
        <h2>${t("trash.setAside")}</h2>
        ${set_aside.map(({ kind_notice, count, bytes }) => html`<p>${joined(said(kind_notice), t("count.items", { count }), size(bytes))}</p>`)}
        <p class="dim small">${t("trash.setAsideHint")}</p>
      </section>`
    }
    ${holdsAny && html`<p class="dim small">${t("trash.hint")}</p>`}
  `;

  return html`
    <${Heading} current="trash">${holdsAny && html`<${ActionButton} action="empty-trash" onDone=${selection.clear} />`}<//>
    <${Failure} error=${selecting.error} />
    <${Answer} answer=${answer}>${list}<//>
    <${SelectionBar} selection=${selection}>${buttons([...selection.keys])}<//>
  `;
}
