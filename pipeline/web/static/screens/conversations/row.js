// One conversation in the list, with the passages that a search found.

import { FaultMark } from "../../changes/repair.js";
import { PendingMark } from "../../changes/when-closed.js";
import { costs, joined, moment, shortPlace, size, titleOf, when } from "../../core/format.js";
import { html } from "../../core/preact.js";
import { listUrl, readerUrl } from "../../core/router.js";
import { named, t } from "../../core/words.js";
import { Icon } from "../../parts/icons.js";
import { SelectOne } from "../../parts/selection.js";
import { Badge } from "../../parts/states.js";

export function Row({ item, words, selection }) {
  const key = item.session_key;
  const hitUrl = (hit) => readerUrl(hit.found_in, { at: hit.position, q: words });
  const ownHit = item.hits.find((hit) => hit.found_in === key);
  return html`
    <li class=${selection.keys.has(key) ? "entry selected" : "entry"}>
      <${SelectOne} selection=${selection} id=${key} title=${titleOf(item)} />
      <div class="entry-name">
        <a class="clip" href=${ownHit ? hitUrl(ownHit) : readerUrl(key, { q: words })}>
          ${item.title && item.title_parts ? marked(item.title_parts) : titleOf(item)}
        </a>
        ${item.title_parts && item.has_all_words && html`<${Badge} kind="accent">${t("search.allWords")}<//>`}
        <${Marks} conversation=${item} />
        ${item.subagents > 0 && html`<span class="dim small">${t("count.subagents", { count: item.subagents })}</span>`}
      </div>
      <div class="entry-facts">
        <span class="clip" title=${item.workspace}>${joined(item.source !== "local" && item.source, shortPlace(item.workspace))}</span>
        <span class="figure cost" title=${t("usage.cost")}>${costOf(item)}</span>
        <span class="figure">${item.state === "missing" ? "–" : size(item.bytes)}</span>
        <span class="figure" title=${moment(item.last_active_at)}>${when(item.last_active_at)}</span>
      </div>
      ${item.hits.map(
        (hit) => html`
        <a class="hit" href=${hitUrl(hit)}>
          <span class="hit-kind">${joined(hit.found_in !== key && t("kind.subagent"), named("block", hit.kind))}</span>
          ${marked(hit.snippet_parts)}
        </a>`,
      )}
    </li>
  `;
}

/** Behind a figure of the overview, only the calls that the figure is made of count. */
function costOf(item) {
  if (!Object.keys(item.costs ?? {}).length) return item.is_cost_partial ? t("common.unknown") : "–";
  return (item.is_cost_partial || item.incomplete_sessions > 0 ? "≥ " : "") + costs(item.costs);
}

function marked(parts) {
  return parts.map(({ text, is_hit }) => (is_hit ? html`<mark>${text}</mark>` : text));
}

/** A conversation's state and tags, as badges. */
export function Marks({ conversation }) {
  const { session_key, state, kind, is_pinned, is_archived, is_delete_pending, incomplete_sessions, tags } =
    conversation;
  return html`
    ${is_pinned && html`<${Badge} kind="accent"><${Icon} name="pin" />${t("state.pinned")}<//>`}
    ${is_pinned === null && state === "present" && html`<${Badge} kind="warn">${t("keep.pins_unknown")}<//>`}
    ${is_archived && html`<${Badge}>${t("state.archived")}<//>`}
    ${state !== "present" && html`<${Badge} kind="warn">${named("state", state)}<//>`}
    ${(kind === "fork" || kind === "subagent") && html`<${Badge}>${t(`kind.${kind}`)}<//>`}
    ${incomplete_sessions > 0 && html`<${Badge} kind="warn">${t("list.incomplete")}<//>`}
    <${FaultMark} conversation=${conversation} />
    ${is_delete_pending && html`<${PendingMark} sessionKey=${session_key} />`}
    ${tags.map((tag) => html`<a class="badge tag" href=${listUrl({ tag })}>${tag}</a>`)}
  `;
}
