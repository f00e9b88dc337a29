// Beside the editor: the cookbook, the saved queries and the schema.

import { canChange } from "../../core/live.js";
import { look } from "../../core/look.js";
import { html, useState } from "../../core/preact.js";
import { t } from "../../core/words.js";
import { Switch } from "../../parts/controls.js";
import { Dialog } from "../../parts/dialog.js";
import { Icon } from "../../parts/icons.js";
import { Answer } from "../../parts/states.js";

export function Library({ shelf, onShelf, queries, schema, onOpen, onInsert, onForget }) {
  const shelves = ["cookbook", "saved", "schema"].map((name) => [name, t(`sql.${name}`)]);
  return html`
    <aside class="card library" aria-label=${t("sql.library")}>
      <${Switch} label=${t("sql.library")} value=${shelf} options=${shelves} onChange=${onShelf} />
      ${shelf === "cookbook" && html`<${Answer} answer=${queries}>${({ cookbook }) => html`<${Cookbook} recipes=${cookbook} onOpen=${onOpen} />`}<//>`}
      ${shelf === "saved" && html`<${Answer} answer=${queries}>${({ saved }) => html`<${Saved} saved=${saved} onOpen=${onOpen} onForget=${onForget} />`}<//>`}
      ${shelf === "schema" && html`<${Answer} answer=${schema}>${({ items }) => html`<${Schema} relations=${items} onInsert=${onInsert} />`}<//>`}
    </aside>
  `;
}

function Cookbook({ recipes, onOpen }) {
  const { lang } = look.value;
  return [...new Set(recipes.map(({ topics }) => topics[lang]))].map(
    (topic) => html`
    <section>
      <h2>${topic}</h2>
      ${recipes.filter(({ topics }) => topics[lang] === topic).map(({ names, sql }) => html`<button class="choice" onClick=${() => onOpen(sql)}>${names[lang]}</button>`)}
    </section>`,
  );
}

function Saved({ saved, onOpen, onForget }) {
  const [doomed, setDoomed] = useState(null);
  if (!saved.length) return html`<p class="dim">${t("sql.noneSaved")}</p>`;
  function forget() {
    onForget(doomed.name);
    setDoomed(null);
  }
  return html`
    <ul>
      ${saved.map(
        (query) => html`
        <li key=${query.name} class="saved">
          <button class="choice" onClick=${() => onOpen(query.sql)}>${query.name}</button>
          ${canChange() && html`<button class="quiet" aria-label=${t("sql.forget", { name: query.name })} onClick=${() => setDoomed(query)}><${Icon} name="trash" /></button>`}
        </li>`,
      )}
    </ul>
    ${
      doomed &&
      html`
      <${Dialog} title=${t("sql.forget", { name: doomed.name })} kind="narrow" onClose=${() => setDoomed(null)}>
        <div class="dialog-body" tabindex="0"><p class="detail" lang="en">${doomed.sql}</p></div>
        <div class="dialog-foot"><button class="destructive" onClick=${forget}>${t("action.purge")}</button></div>
      <//>`
    }
  `;
}

function Schema({ relations, onInsert }) {
  const [sought, setSought] = useState("");
  const matches = ({ name }) => name.includes(sought.trim().toLowerCase());
  const found = relations.filter((relation) => matches(relation) || relation.columns.some(matches));
  return html`
    <input type="search" aria-label=${t("sql.findColumn")} placeholder=${t("sql.findColumn")} value=${sought} onInput=${(event) => setSought(event.target.value)} />
    <div>
      ${found.map(
        ({ name, signature, comment, columns }) => html`
        <details key=${name}>
          <summary><code>${name}</code></summary>
          <p class="dim small" lang="en">${comment}</p>
          <button class="choice" onClick=${() => onInsert(signature)}><code>${signature}</code></button>
          ${columns.map(
            (column) => html`
            <button class="choice" lang="en" title=${column.comment} onClick=${() => onInsert(column.name)}>
              <code>${column.name}</code><span class="dim small clip">${column.type}</span>
            </button>`,
          )}
        </details>`,
      )}
    </div>
  `;
}
