// Every run that changed the home, from this window or from the command line.

import { ActionButton } from "../../changes/buttons.js";
import { Items, nameOf } from "../../changes/items.js";
import { useAnswer } from "../../core/answers.js";
import { joined, moment, size } from "../../core/format.js";
import { html, useState } from "../../core/preact.js";
import { setQuery, wholeNumber } from "../../core/router.js";
import { named, t } from "../../core/words.js";
import { Pager } from "../../parts/controls.js";
import { Answer, Badge, Empty } from "../../parts/states.js";
import { Heading } from "./heading.js";

const PAGE = 50;

export function History({ place }) {
  const offset = wholeNumber(place.query.offset) ?? 0;
  const answer = useAnswer("runs", { query: { offset, limit: PAGE }, every: 2000 });
  const list = ({ items, total }) =>
    total === 0
      ? html`<${Empty} icon="undo" title=${t("history.empty")}><p>${t("history.emptyHint")}</p><//>`
      : html`
    <div class="list"><ul class="items runs">${items.map((run) => html`<${Run} key=${run.run} run=${run} />`)}</ul></div>
    <${Pager} offset=${offset} limit=${PAGE} total=${total} onChange=${(offset) => setQuery({ offset: offset || null })} />
  `;
  return html`<${Heading} current="history" /><${Answer} answer=${answer}>${list}<//>`;
}

function Run({ run }) {
  const [isOpen, setOpen] = useState(false);
  return html`
    <li>
      <details class="grow" onToggle=${(event) => setOpen(event.target.open)}>
        <summary>
          <b>${run.actions.map((action) => named("action", action)).join(t("common.comma"))}</b>
          <span class="name">${nameOf(run.first)}${run.items > 1 && " …"}</span>
          <span class="dim small">${joined(t("count.items", { count: run.items }), run.bytes && size(run.bytes), moment(run.time))}</span>
          ${run.unfinished > 0 && html`<${Badge} kind="bad">${t("problem.unfinished")}<//>`}
        </summary>
        ${isOpen && html`<${RunItems} run=${run} />`}
      </details>
      ${run.can_be_undone ? html`<${ActionButton} action="undo" run=${run.run} />` : html`<${Badge}>${t(run.is_undone ? "history.undone" : "policy.irreversible")}<//>`}
    </li>
  `;
}

function RunItems({ run }) {
  const answer = useAnswer(`runs/${encodeURIComponent(run.run)}`, { every: 10_000 });
  return html`<${Answer} answer=${answer}>${({ items }) => html`<${Items} items=${items} />`}<//>`;
}
