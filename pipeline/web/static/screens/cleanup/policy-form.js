// The policy as fields, and as text. Both edit the same draft.

import { html, useState } from "../../core/preact.js";
import { t } from "../../core/words.js";
import { Check } from "../../parts/controls.js";

export function PolicyForm({ draft }) {
  const [showsText, setShowsText] = useState(false);
  const values = draft.values ?? {};
  // Exceptions, and a text that is not TOML, have no fields.
  const needsText = draft.hasExceptions || draft.values === null;

  // With only one of these two, the other has its default, which is the example.
  function placeholder(key, example) {
    const partner = { keep: "older_than", older_than: "keep" }[key];
    return partner && values[partner] ? example : t("policy.off");
  }

  function field(key, example) {
    return html`
      <label class="setting">
        <span>${t(`policy.${key}`)}</span>
        <input value=${values[key] ?? ""} placeholder=${placeholder(key, example)} title=${t("policy.example", { example })} spellcheck=${false}
          maxlength="100" onInput=${(event) => draft.setKey(key, event.target.value)} />
      </label>
    `;
  }

  function check(key, value) {
    return html`<${Check} label=${t(`policy.${key}`)} checked=${values[key]?.toLowerCase() === value} onChange=${(isOn) => draft.setKey(key, isOn ? value : "")} />`;
  }

  return html`
    <fieldset disabled=${!draft.values}>
      <legend>${t("policy.reversible")}</legend>
      ${field("keep", "10")}${field("older_than", "30d")}${field("max_size", "5GiB")}
      ${check("collect_orphans", "true")}${check("age_by", "activity")}
    </fieldset>
    <fieldset disabled=${!draft.values}>
      <legend class="irreversible">${t("policy.irreversible")}</legend>
      ${field("compress_after", "14d")}${field("empty_trash_after", "30d")}
    </fieldset>
    <p class="dim small">${t("policy.hint")}</p>
    <details open=${showsText || needsText} onToggle=${(event) => setShowsText(event.target.open)}>
      <summary>${t("policy.asText")}</summary>
      <textarea aria-label=${t("policy.text")} rows="16" wrap="off" spellcheck=${false} value=${draft.text} readonly=${draft.isBehind}
        onInput=${(event) => draft.setText(event.target.value)} />
      <p class="dim small">${t("policy.exceptionsHint")}</p>
    </details>
  `;
}
