// One file's changes, oldest first. Each opens to its difference, and to the whole text before and after it.

import { useAnswer } from "../../core/answers.js";
import { joined, moment, titleOf } from "../../core/format.js";
import { html, useState } from "../../core/preact.js";
import { readerUrl, setQuery, useTitle, wholeNumber } from "../../core/router.js";
import { said, t } from "../../core/words.js";
import { Switch } from "../../parts/controls.js";
import { Answer, Notice } from "../../parts/states.js";

const VIEWS = ["diff", "before", "after"];

export function nameAndFolder(path) {
  const end = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1;
  return [path.slice(end), path.slice(0, end)];
}

export function FileHistory({ query }) {
  const answer = useAnswer("files/history", { query: { path: query.path } });
  const [name, folder] = nameAndFolder(answer.data?.path ?? query.path);
  const opened = wholeNumber(query.change);
  useTitle(name);
  const list = ({ path, items }) => html`
    <div class="list"><ul class="items">
      ${items.map((change) => html`<${Change} key=${change.number} path=${path} change=${change} isOpen=${change.number === opened} />`)}
    </ul></div>
    <p class="dim small">${t("files.onlyTools")}</p>
  `;
  return html`
    <div class="heading changed-file">
      <h1>${name}</h1>
      <span class="dim grow">${folder}</span>
      <a href="/files">${t("files.all")}</a>
    </div>
    <${Answer} answer=${answer}>${list}<//>
  `;
}

function Change({ path, change, isOpen }) {
  const toggle = () => setQuery({ change: isOpen ? null : change.number }, { replace: true, keepScroll: true });
  const lines = `+${change.lines_added}${change.lines_removed === null ? "" : ` −${change.lines_removed}`}`;
  return html`
    <li class="file-change">
      <div class="row">
        <button class="quiet grow" aria-expanded=${isOpen} onClick=${toggle}>
          <b>${change.number}</b>
          <span class="clip grow">${change.prompt ?? t(`files.${change.operation}`)}</span>
          <span class="dim small">${joined(t(`files.${change.operation}`), lines, moment(change.time))}</span>
        </button>
        <a class="clip small" href=${readerUrl(change.session_key, { at: change.position })}>${titleOf(change)}</a>
      </div>
      ${isOpen && html`<${Texts} path=${path} number=${change.number} />`}
    </li>
  `;
}

function Texts({ path, number }) {
  const [view, setView] = useState("diff");
  const answer = useAnswer("files/change", { query: { path, number }, every: 10_000 });

  function shown(change) {
    if (view === "diff") return html`<pre class="difference">${change.diff.map(diffLine)}</pre>`;
    if (change[view] === null) return html`<${Notice}><p class="sentence">${said(change[`${view}_notice`])}</p><//>`;
    return html`
      <button onClick=${() => save(change[view], nameAndFolder(path)[0])}>${t("files.download")}</button>
      <pre>${change[view]}</pre>
    `;
  }

  return html`
    <${Switch} label=${t("files.view")} value=${view} options=${VIEWS.map((each) => [each, t(`files.${each}`)])} onChange=${setView} />
    <${Answer} answer=${answer} hidesWarnings>${shown}<//>
  `;
}

function diffLine(line) {
  const Tag = { "+": "ins", "-": "del" }[line[0]] ?? "span";
  return html`<${Tag}>${line}<//>`;
}

function save(text, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}
