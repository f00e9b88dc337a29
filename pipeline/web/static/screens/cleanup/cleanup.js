// Edit the policy, see what it would take, and carry it out.

import { ActionButton } from "../../changes/buttons.js";
import { useAnswer, useSettled } from "../../core/answers.js";
import { html } from "../../core/preact.js";
import { useTitle, wholeNumber } from "../../core/router.js";
import { said, t } from "../../core/words.js";
import { useLastPage } from "../../parts/controls.js";
import { Answer, Badge, Failure, Notice } from "../../parts/states.js";
import { useDraft } from "./draft.js";
import { Orphans } from "./orphans.js";
import { Secrets } from "./secrets.js";
import { PolicyForm } from "./policy-form.js";
import { PAGE, Steps, Verdicts } from "./preview.js";

const PAUSE_MILLISECONDS = 450;

export function Cleanup({ place }) {
  useTitle(t("screen.cleanup"));
  const saved = useAnswer("policy");
  return html`
    <div class="heading"><h1>${t("screen.cleanup")}</h1><span class="dim">${t("cleanup.intro")}</span></div>
    <${Answer} answer=${saved}>${(policy) => html`<${Workbench} saved=${policy} query=${place.query} />`}<//>
  `;
}

function Workbench({ saved, query }) {
  const draft = useDraft(saved);
  const { text, replaces, isEdited } = draft;
  const policy = useSettled(text, PAUSE_MILLISECONDS);
  const kept = Boolean(query.kept);
  const offset = wholeNumber(query.offset) ?? 0;
  const preview = useAnswer("policy/preview", { body: { policy, kept, offset, limit: PAGE } });
  useLastPage(preview, offset, PAGE);
  const isStale = preview.isStale || policy !== text;
  const isInvalid = !isStale && preview.error?.type === "bad_input";
  const isRefused = !isStale && preview.error?.type === "refused";
  const isUnusable = isInvalid || draft.isBehind || draft.isOutdated;
  // Without edits no text is sent, so the server takes the policy that is saved at that moment.
  const edits = isEdited ? { policy: text, replaces } : {};

  return html`
    <div class="workbench">
      <section class="card">
        <div class="heading">
          <h2 class="grow" title=${saved.path}>${t("policy.title")}</h2>
          ${isEdited ? html`<${Badge} kind="warn">${t("policy.unsaved")}<//>` : saved.is_starter && html`<${Badge}>${t("policy.starter")}<//>`}
        </div>
        ${draft.isOutdated && html`<${Notice} kind="bad">${t("policy.outdated")}<//>`}
        <${Failure} error=${draft.error} />
        <${PolicyForm} draft=${draft} />
        <div class="row">
          <${ActionButton} action="save-policy" policy=${text} replaces=${replaces} disabled=${isUnusable || !(isEdited || saved.is_starter)} />
          ${isEdited && html`<button class="link" onClick=${draft.discard}>${t("policy.revert")}</button>`}
        </div>
      </section>
      <div class="stacked">
        <section class="card">
          <div class="heading">
            <h2 class="grow">${t("cleanup.would")}</h2>
            <${ActionButton} action="clean" kind="primary" label=${t("cleanup.review")} ...${edits} disabled=${isUnusable || isRefused} />
          </div>
          ${
            isInvalid || isRefused
              ? html`<${Notice} kind="bad"><p class="strong">${t("policy.refused")}</p><p class="sentence">${said(preview.error.notice)}</p><//>`
              : html`
            <${Answer} answer=${{ ...preview, isStale }} waiting=${t("overview.looking")}>
              ${(data) => html`<${Steps} steps=${data.steps} /><${Verdicts} preview=${data} kept=${kept} offset=${offset} />`}
            <//>`
          }
        </section>
        <${Orphans} />
        <${Secrets} />
      </div>
    </div>
  `;
}
