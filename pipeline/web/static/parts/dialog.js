// The browser's own modal dialog, which keeps the keyboard inside it.

import { html, useLayoutEffect, useRef } from "../core/preact.js";
import { t } from "../core/words.js";
import { Icon } from "./icons.js";

/** It is open for as long as it is drawn. Without `onClose` it cannot be dismissed. */
export function Dialog({ title, kind = "", onClose, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const element = dialog.current;
    const opener = document.activeElement;
    element.showModal();
    return () => {
      element.close();
      (opener.isConnected ? opener : document.querySelector("main")).focus({ preventScroll: true });
    };
  }, []);

  function cancel(event) {
    event.preventDefault();
    onClose?.();
  }
  // A browser closes the dialog at the second Escape, whatever the page says.
  const reopen = ({ target }) => target.isConnected && target.showModal();

  return html`
    <dialog ref=${dialog} class=${kind} aria-label=${title} onCancel=${cancel} onClose=${reopen}>
      <div class="dialog-head">
        <h2>${title}</h2>
        ${onClose && html`<button class="quiet" aria-label=${t("common.close")} onClick=${onClose}><${Icon} name="close" /></button>`}
      </div>
      ${children}
    </dialog>
  `;
}

/** Asks for one line of text. */
export function Prompt({ title, label, hint, initial = "", suggestions = [], maxLength, button, onSubmit, onClose }) {
  function submit(event) {
    event.preventDefault();
    const text = event.target.elements.text.value.trim();
    if (!text) return;
    onClose();
    onSubmit(text);
  }
  return html`
    <${Dialog} title=${title} kind="narrow" onClose=${onClose}>
      <form onSubmit=${submit}>
        <div class="dialog-body">
          <label class="labelled">
            <span>${label}</span>
            <input name="text" list="suggestions" defaultValue=${initial} maxlength=${maxLength} autocomplete="off" required autofocus />
          </label>
          <datalist id="suggestions">${suggestions.map((value) => html`<option value=${value} />`)}</datalist>
          <p class="dim small">${hint}</p>
        </div>
        <div class="dialog-foot"><button class="primary">${button}</button></div>
      </form>
    <//>
  `;
}
