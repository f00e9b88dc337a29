// The budgets of the prices file. Without any, nothing is shown.

import { useAnswer } from "../../core/answers.js";
import { tz } from "../../core/api.js";
import { html } from "../../core/preact.js";
import { said, t } from "../../core/words.js";
import { Badge, Failure } from "../../parts/states.js";

export function Budgets() {
  const { data, error } = useAnswer("budgets", { query: { tz }, every: 5000 });
  // The usage card already says what is wrong with a bad prices file.
  if (error?.notice?.code.startsWith("budget.")) return html`<${Failure} error=${error} />`;
  if (!data?.items.length) return null;
  return html`
    <section class="card">
      <h2>${t("budgets.title")}</h2>
      ${data.items.map(
        (budget) => html`
        <div class="progress">
          <p>${budget.is_exceeded && html`<${Badge} kind="bad">${t("budgets.exceeded")}<//> `}${said(budget.notice)}</p>
          <progress aria-label=${said(budget.notice)} value=${budget.spent} max=${budget.amount} />
        </div>`,
      )}
    </section>
  `;
}
