// The trash and the history share a place in the top bar.

import { html } from "../../core/preact.js";
import { useTitle } from "../../core/router.js";
import { t } from "../../core/words.js";

export function Heading({ current, children }) {
  useTitle(t(`screen.${current}`));
  return html`
    <div class="heading">
      <h1>${t("trash.title")}</h1>
      <div class="switch">
        ${["trash", "history"].map((name) => html`<a href=${`/${name}`} aria-current=${name === current ? "page" : null}>${t(`screen.${name}`)}</a>`)}
      </div>
      <span class="grow" />
      ${children}
    </div>
  `;
}
