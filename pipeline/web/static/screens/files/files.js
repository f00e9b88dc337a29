// The files that conversations changed. With `path` in the address, the history of one.

import { withQuery } from "../../core/api.js";
import { useAnswer, useSettled } from "../../core/answers.js";
import { joined, moment } from "../../core/format.js";
import { html, useEffect, useState } from "../../core/preact.js";
import { setQuery, useTitle, wholeNumber } from "../../core/router.js";
import { t } from "../../core/words.js";
import { Pager } from "../../parts/controls.js";
import { Answer, Empty } from "../../parts/states.js";
import { FileHistory, nameAndFolder } from "./history.js";

const PAGE = 50;

export function Files({ place }) {
  return place.query.path ? html`<${FileHistory} query=${place.query} />` : html`<${FileList} query=${place.query} />`;
}

function FileList({ query }) {
  useTitle(t("screen.files"));
  const [typed, setTyped] = useState(query.q ?? "");
  const sought = useSettled(typed, 200);
  useEffect(() => {
    if (sought !== (query.q ?? "")) setQuery({ q: sought || null, offset: null }, { replace: true });
  }, [sought]);
  const offset = wholeNumber(query.offset) ?? 0;
  const answer = useAnswer("files", { query: { q: query.q, workspace: query.workspace, offset, limit: PAGE } });

  function list({ items, total }) {
    if (total === 0)
      return html`<${Empty} icon="files" title=${t(query.q ? "files.noMatch" : "files.none")}><p>${t("files.onlyTools")}</p><//>`;
    return html`
      <div class="list"><ul class="items">${items.map((file) => html`<${File} key=${file.path} file=${file} />`)}</ul></div>
      <${Pager} offset=${offset} limit=${PAGE} total=${total} onChange=${(next) => setQuery({ offset: next || null })} />
    `;
  }

  return html`
    <div class="heading">
      <h1>${t("screen.files")}</h1>
      <span class="grow" />
      <input type="search" aria-label=${t("files.find")} placeholder=${t("files.find")} value=${typed} onInput=${(event) => setTyped(event.target.value)} />
    </div>
    <${Answer} answer=${answer}>${list}<//>
  `;
}

function File({ file }) {
  const [name, folder] = nameAndFolder(file.path);
  const counts = [t("files.changes", { count: file.changes }), t("files.conversations", { count: file.conversations })];
  return html`
    <li class="changed-file">
      <span class="grow"><a href=${withQuery("/files", { path: file.path })}>${name}</a> <span class="dim small">${folder}</span></span>
      <span class="dim small">${joined(...counts, moment(file.last_at))}</span>
    </li>
  `;
}
