// What stands beside a conversation: its figures, its relatives, and what can be done with it.

import { ActionButton, DownloadButton, TagButton } from "../../changes/buttons.js";
import { tz } from "../../core/api.js";
import { moment, number, shortNumber, size, titleOf } from "../../core/format.js";
import { look } from "../../core/look.js";
import { html, useState } from "../../core/preact.js";
import { go, readerUrl } from "../../core/router.js";
import { t } from "../../core/words.js";
import { Check } from "../../parts/controls.js";
import { costOf, parentUrl } from "./blocks.js";

export function Facts({ summary, surroundings }) {
  const facts = [
    ["facts.workspace", summary.workspace],
    ["facts.folder", summary.cwd],
    ["facts.started", moment(summary.created_at)],
    ["facts.lastUsed", moment(summary.last_active_at)],
    ["facts.models", summary.models.join(", ")],
    ["facts.turns", number(summary.turn_count)],
    ["usage.tokens", shortNumber(summary.total_tokens)],
    ["facts.withSubagents", summary.subagents_total && shortNumber(summary.tokens_with_subagents)],
    [summary.subagents_total ? "facts.ownCost" : "usage.cost", surroundings?.turns.length && costOf(surroundings.turns)],
    [summary.subagents_total ? "facts.ownSize" : "facts.size", size(summary.bytes)],
  ];
  const parent = summary.has_parent && {
    url: parentUrl(summary),
    title: t(summary.kind === "subagent" ? "facts.parent" : "facts.forkSource"),
  };
  return html`
    <dl>${facts.filter(([, value]) => value).map(([key, value]) => html`<dt>${t(key)}</dt><dd>${value}</dd>`)}</dl>
    <${Relatives} title=${t("facts.origin")} relatives=${parent ? [parent] : []} />
    <${Relatives} title=${t("facts.subagents")} relatives=${summary.subagents} total=${summary.subagents_total} />
    <${Relatives} title=${t("facts.forks")} relatives=${surroundings?.forks ?? []} />
    ${surroundings && html`<${Actions} ...${surroundings} />`}
    <${Sharing} sessionKey=${summary.session_key} />
  `;
}

function Relatives({ title, relatives, total = relatives.length }) {
  if (!relatives.length) return null;
  return html`
    <section>
      <h2>${title}</h2>
      <ul>${relatives.map((each) => html`<li><a href=${each.url ?? readerUrl(each.session_key)}>${titleOf(each)}</a></li>`)}</ul>
      ${total > relatives.length && html`<p class="dim small">${t("facts.ofTotal", { count: total })}</p>`}
    </section>
  `;
}

/** A subagent goes wherever its conversation goes, so it has no actions of its own. */
function Actions({ session, tags }) {
  if (session.root_key !== session.session_key) return null;
  const keys = [session.session_key];
  // Moving into or out of the trash changes the key, and so the address.
  const leaveFor = (url) => () => go(url, { replace: true });
  const button = (action, onDone) => html`<${ActionButton} action=${action} keys=${keys} onDone=${onDone} />`;
  const isPresent = session.state === "present";
  return html`
    <section class="row">
      ${
        isPresent &&
        session.is_writable &&
        html`
        ${button(session.is_pinned ? "unpin" : "pin")}
        ${button(session.is_archived ? "unarchive" : "archive")}
        <${TagButton} action="tag" keys=${keys} />
        ${tags.length > 0 && html`<${TagButton} action="untag" keys=${keys} />`}
        ${button("delete", leaveFor("/conversations"))}`
      }
      ${isPresent && html`<${DownloadButton} label=${t("action.export")} route="exports" body=${{ keys }} />`}
      ${session.state === "trashed" && session.is_writable && [button("restore", leaveFor("/trash")), button("purge", leaveFor("/trash"))]}
    </section>
  `;
}

function Sharing({ sessionKey }) {
  const [redact, setRedact] = useState(true);
  const [dialogue, setDialogue] = useState(false);
  return html`
    <section>
      <h2>${t("share.title")}</h2>
      <${Check} label=${t("share.redact")} checked=${redact} onChange=${setRedact} />
      <${Check} label=${t("share.dialogue")} checked=${dialogue} onChange=${setDialogue} />
      <${DownloadButton} label=${t("share.save")} route=${`pages/${encodeURIComponent(sessionKey)}`} query=${{ redact, dialogue, tz, lang: look.value.lang }} />
    </section>
  `;
}
