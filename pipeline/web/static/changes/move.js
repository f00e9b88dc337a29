// Asks where a project folder was and where it is now.

import { useAnswer } from "../core/answers.js";
import { canChange } from "../core/live.js";
import { html, useState } from "../core/preact.js";
import { t } from "../core/words.js";
import { Dialog } from "../parts/dialog.js";
import { propose } from "./flow.js";

export function MoveButton() {
  const [isAsking, setAsking] = useState(false);
  if (!canChange()) return null;
  return html`
    <button onClick=${() => setAsking(true)}>${t("action.move")}</button>
    ${isAsking && html`<${MoveForm} onClose=${() => setAsking(false)} />`}
  `;
}

function MoveForm({ onClose }) {
  const directories = useAnswer("choices").data?.directories ?? [];

  function submit(event) {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target));
    onClose();
    propose({ action: "move", ...fields });
  }
  return html`
    <${Dialog} title=${t("action.move")} kind="narrow" onClose=${onClose}>
      <form onSubmit=${submit}>
        <div class="dialog-body">
          <label class="labelled">
            <span>${t("move.old")}</span>
            <input name="old" list="directories" autocomplete="off" required autofocus />
          </label>
          <datalist id="directories">${directories.map(({ value }) => html`<option value=${value} />`)}</datalist>
          <label class="labelled">
            <span>${t("move.new")}</span>
            <input name="new" autocomplete="off" required />
          </label>
          <p class="dim small">${t("move.hint")}</p>
        </div>
        <div class="dialog-foot"><button class="primary">${t("move.next")}</button></div>
      </form>
    <//>
  `;
}
