// Asks for the secret. The address stays as it is, so the page that was wanted opens afterwards.

import { html, useState } from "../core/preact.js";
import { useTitle } from "../core/router.js";
import { signIn } from "../core/session.js";
import { t } from "../core/words.js";
import { Notice } from "../parts/states.js";

const SENTENCES = { wrong: "signIn.wrong", expired: "signIn.expired", offline: "error.offline" };

export function SignIn({ problem }) {
  useTitle(t("signIn.title"));
  const [ownProblem, setOwnProblem] = useState();
  const sentence = SENTENCES[ownProblem ?? problem];

  async function submit(event) {
    event.preventDefault();
    try {
      if (!(await signIn(event.target.elements.token.value))) setOwnProblem("wrong");
    } catch {
      setOwnProblem("offline");
    }
  }

  return html`
    <form class="card sign-in" onSubmit=${submit}>
      <h1>${t("signIn.title")}</h1>
      ${sentence && html`<${Notice} kind="bad">${t(sentence)}<//>`}
      <p class="dim">${t("signIn.hint")}</p>
      <label class="labelled">
        <span>${t("signIn.secret")}</span>
        <input name="token" type="password" required autofocus />
      </label>
      <button class="primary">${t("signIn.title")}</button>
    </form>
  `;
}
