// Edit the policy, see what it would take, and carry it out.

import { ActionButton } from "../../changes/buttons.js";
import { SELDOM, useAnswer, useSettled } from "../../core/answers.js";
import { html, useEffect } from "../../core/preact.js";
import { useTitle, wholeNumber } from "../../core/router.js";
import { store, useStore } from "../../core/store.js";
import { t } from "../../core/words.js";
import { Answer, Badge } from "../../parts/states.js";
import { Orphans } from "./orphans.js";
import { PolicyForm } from "./policy-form.js";
import { PAGE, Steps, Verdicts } from "./preview.js";

const PAUSE_MILLISECONDS = 450;
// The edited `text` and the one that it `replaces`, or null. It is
// kept outside the screen, so that reading a candidate does not lose it.
const draft = store(null);

export function Cleanup({ place }) {
  useTitle(t("screen.cleanup"));
  const saved = useAnswer("policy", { every: SELDOM });
  return html`
    <div class="heading"><h1>${t("screen.cleanup")}</h1><span class="dim">${t("cleanup.intro")}</span></div>
    <${Answer} answer=${saved}>${(policy) => html`<${Workbench} saved=${policy} query=${place.query} />`}<//>
  `;
}

function Workbench({ saved, query }) {
  const text = useStore(draft)?.text ?? saved.text;
  const replaces = draft.value?.replaces ?? saved.text;
  const isEdited = text !== saved.text;
  useEffect(() => {
    if (!isEdited) draft.set(null);
  }, [isEdited]);
  const policy = useSettled(text, PAUSE_MILLISECONDS);
  const kept = Boolean(query.kept);
  const offset = wholeNumber(query.offset) ?? 0;
  const preview = useAnswer("policy/preview", { body: { policy, kept, offset, limit: PAGE }, every: SELDOM });
  const isStale = preview.isStale || policy !== text;
  const isInvalid = !isStale && preview.error?.type === "bad_input";

  return html`
    <div class="workbench">
      <section class="card">
        <div class="heading">
          <h2 class="grow" title=${saved.path}>${t("policy.title")}</h2>
          ${isEdited ? html`<${Badge} kind="warn">${t("policy.unsaved")}<//>` : saved.is_starter && html`<${Badge}>${t("policy.starter")}<//>`}
        </div>
        <${PolicyForm} text=${text} onChange=${(next) => draft.set({ text: next, replaces })} />
        <div class="row">
          <${ActionButton} action="save-policy" policy=${text} replaces=${replaces} disabled=${isInvalid || !(isEdited || saved.is_starter)} />
          ${isEdited && html`<button class="link" onClick=${() => draft.set(null)}>${t("policy.revert")}</button>`}
        </div>
      </section>
      <div class="stacked">
        <section class="card">
          <div class="heading">
            <h2 class="grow">${t("cleanup.would")}</h2>
            <${ActionButton} action="clean" kind="primary" label=${t("cleanup.review")} policy=${text} disabled=${isInvalid} />
          </div>
          <${Answer} answer=${{ ...preview, isStale }} waiting=${t("overview.looking")}>
            ${(data) => html`<${Steps} steps=${data.steps} /><${Verdicts} preview=${data} kept=${kept} offset=${offset} />`}
          <//>
        </section>
        <${Orphans} />
      </div>
    </div>
  `;
}
