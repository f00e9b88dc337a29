// The policy as fields, and as text. Both edit the same text.

import { html, useState } from "../../core/preact.js";
import { t } from "../../core/words.js";
import { Check } from "../../parts/controls.js";
import { readKey, writeKey } from "./policy-text.js";

export function PolicyForm({ text, onChange }) {
  const [showsText, setShowsText] = useState(/^[ \t]*\[/m.test(text));

  // With only one of these two, the other has its default, which is the example.
  function placeholder(key, example) {
    const partner = { keep: "older_than", older_than: "keep" }[key];
    return partner && readKey(text, partner) ? example : t("policy.off");
  }

  function field(key, example) {
    function write({ target: { value } }) {
      const isCount = key === "keep" && /^(0|[1-9]\d*)$/.test(value);
      onChange(
        writeKey(text, key, value === "" ? null : isCount ? value : JSON.stringify(value.replace(/["\\]/g, ""))),
      );
    }
    return html`
      <label class="setting">
        <span>${t(`policy.${key}`)}</span>
        <input value=${readKey(text, key)} placeholder=${placeholder(key, example)} title=${t("policy.example", { example })} spellcheck=${false} onInput=${write} />
      </label>
    `;
  }

  function check(key, value, literal) {
    return html`<${Check} label=${t(`policy.${key}`)} checked=${readKey(text, key) === value} onChange=${(isOn) => onChange(writeKey(text, key, isOn ? literal : null))} />`;
  }

  return html`
    <fieldset>
      <legend>${t("policy.reversible")}</legend>
      ${field("keep", "10")}${field("older_than", "30d")}${field("max_size", "5GiB")}
      ${check("collect_orphans", "true", "true")}${check("age_by", "activity", '"activity"')}
    </fieldset>
    <fieldset>
      <legend class="irreversible">${t("policy.irreversible")}</legend>
      ${field("compress_after", "14d")}${field("empty_trash_after", "30d")}
    </fieldset>
    <p class="dim small">${t("policy.hint")}</p>
    <details open=${showsText} onToggle=${(event) => setShowsText(event.target.open)}>
      <summary>${t("policy.asText")}</summary>
      <textarea aria-label=${t("policy.text")} rows="16" wrap="off" spellcheck=${false} value=${text} onInput=${(event) => onChange(event.target.value)} />
    </details>
  `;
}
