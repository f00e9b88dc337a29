// The buttons that start a change. A read-only server shows none of them.

import { useAnswer, useTask } from "../core/answers.js";
import { download, post, withQuery } from "../core/api.js";
import { canChange } from "../core/live.js";
import { html, useRef, useState } from "../core/preact.js";
import { t } from "../core/words.js";
import { Prompt } from "../parts/dialog.js";
import { Icon } from "../parts/icons.js";
import { Failure } from "../parts/states.js";
import { propose } from "./flow.js";

const DANGEROUS = ["delete", "purge", "empty-trash"];
const MOST_UPLOAD_BYTES = 64 * 1024 * 1024;

/** Its other properties are the fields of the action. */
export function ActionButton({ action, label, kind, disabled, onDone, ...fields }) {
  if (!canChange()) return null;
  return html`
    <button class=${kind ?? (DANGEROUS.includes(action) ? "danger" : "")} disabled=${disabled} onClick=${() => propose({ action, ...fields }, onDone)}>
      ${label ?? t(`action.${action}`)}
    </button>
  `;
}

/** `action` is "tag" or "untag". */
export function TagButton({ action, keys, onDone }) {
  const [isAsking, setAsking] = useState(false);
  if (!canChange()) return null;
  return html`
    <button onClick=${() => setAsking(true)}>${t(`action.${action}`)}</button>
    ${isAsking && html`<${TagPrompt} action=${action} onSubmit=${(tag) => propose({ action, keys, tag }, onDone)} onClose=${() => setAsking(false)} />`}
  `;
}

function TagPrompt({ action, ...handlers }) {
  const tags = useAnswer("choices").data?.tags.map((tag) => tag.value) ?? [];
  return html`
    <${Prompt} title=${t(`action.${action}`)} label=${t("tag.name")} hint=${t("tag.hint")} button=${t("tag.next")}
      suggestions=${[...new Set(["keep", ...tags])]} maxLength="64" ...${handlers} />
  `;
}

export function DownloadButton({ label, route, query, body }) {
  const task = useTask();
  return html`
    <button disabled=${task.isBusy} onClick=${() => task.run(() => download(route, { query, body }))}>
      <${Icon} name="download" />${task.isBusy ? t("common.preparing") : label}
    </button>
    <${Failure} error=${task.error} />
  `;
}

export function ImportButton() {
  const task = useTask();
  const picker = useRef();
  if (!canChange()) return null;

  async function upload() {
    const files = [...picker.current.files];
    picker.current.value = ""; // or choosing the same file again would do nothing
    // The server hangs up on a larger upload, which a browser reports as a lost connection.
    if (files.some((file) => file.size > MOST_UPLOAD_BYTES))
      throw Object.assign(new Error(t("import.tooLarge")), { type: "too_large" });
    const uploads = [];
    for (const file of files) uploads.push((await post(withQuery("uploads", { name: file.name }), file)).id);
    if (uploads.length) propose({ action: "import", uploads, skip_existing: true });
  }
  return html`
    <button disabled=${task.isBusy} onClick=${() => picker.current.click()}>
      <${Icon} name="upload" />${t(task.isBusy ? "common.preparing" : "action.import")}
    </button>
    <input ref=${picker} type="file" multiple hidden onChange=${() => task.run(upload)} />
    <${Failure} error=${task.error} />
  `;
}

/** Everything that can be done with a selection, which may mix conversations in the trash with others. */
export function SelectionActions({ selection }) {
  const all = [...selection.keys];
  const trashed = all.filter(isTrashKey);
  const keys = all.filter((key) => !isTrashKey(key));
  const button = (action, keys) => html`<${ActionButton} action=${action} keys=${keys} onDone=${selection.clear} />`;
  return html`
    ${
      keys.length > 0 &&
      html`
      ${["pin", "unpin", "archive", "unarchive"].map((action) => button(action, keys))}
      ${["tag", "untag"].map((action) => html`<${TagButton} action=${action} keys=${keys} onDone=${selection.clear} />`)}
      ${button("compress", keys)}
      <${DownloadButton} label=${t("action.export")} route="exports" body=${{ keys }} />
      ${button("delete", keys)}`
    }
    ${trashed.length > 0 && [button("restore", trashed), button("purge", trashed)]}
  `;
}

/** In another home, the key begins with that home's name. */
function isTrashKey(key) {
  return /(^|:)trash:/.test(key);
}
