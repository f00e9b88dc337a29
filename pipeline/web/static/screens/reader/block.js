// One block of a conversation: a message, or a folded step of the work.

import { useTask } from "../../core/answers.js";
import { get } from "../../core/api.js";
import { moment } from "../../core/format.js";
import { html, useEffect, useState } from "../../core/preact.js";
import { named, t } from "../../core/words.js";
import { Attachment } from "../../parts/attachment.js";
import { Badge, Failure, Loading } from "../../parts/states.js";
import { Rendered } from "./rendered.js";

export function Block({ sessionKey, block, isSought }) {
  const { position, attachments } = block;
  const kind = !block.is_message ? "step" : block.kind === "assistant" ? "reply" : "prompt";
  return html`
    <div id=${`block-${position}`} class=${`block ${kind} ${isSought ? "sought" : ""}`} data-position=${position}>
      <${block.is_message ? Message : Fold} sessionKey=${sessionKey} block=${block} isSought=${isSought} />
      ${attachments.length > 0 && html`<div class="attachments">${attachments.map((each) => html`<${Attachment} attachment=${each} />`)}</div>`}
    </div>
  `;
}

/** The whole block, fetched once it is wanted, and again when a tool's result arrives. */
function useWhole(sessionKey, block, isWanted) {
  const [whole, setWhole] = useState();
  const task = useTask();
  const load = () =>
    task.run(async () => setWhole(await get(`blocks/${encodeURIComponent(sessionKey)}`, { position: block.position })));
  useEffect(() => {
    if (isWanted) load();
  }, [isWanted, block.status, block.text, block.result]);
  return {
    whole,
    failure: html`<${Failure} error=${task.error} retry=${load} />`,
    isWaiting: isWanted && !whole && !task.error,
  };
}

function Message({ sessionKey, block, isSought }) {
  // The hit may be in the part that was clipped.
  const [wantsWhole, setWantsWhole] = useState(isSought);
  const { whole, failure } = useWhole(sessionKey, block, wantsWhole && block.is_clipped);
  return html`
    <p class="who">
      <b>${t(block.kind === "assistant" ? "block.assistant" : "block.user")}</b>
      ${block.time && html`<time datetime=${block.time}>${moment(block.time)}</time>`}
    </p>
    <${Rendered} markup=${whole?.html ?? block.html} />
    ${block.is_clipped && !whole && html`<button class="link" onClick=${() => setWantsWhole(true)}>${t("reader.showWhole")}</button>`}
    ${whole?.is_clipped && html`<p class="dim small">${t("reader.clipped")}</p>`}
    ${failure}
  `;
}

function Fold({ sessionKey, block, isSought }) {
  const [isOpen, setOpen] = useState(isSought);
  const { whole, failure, isWaiting } = useWhole(sessionKey, block, isOpen);
  const toolName = block.kind === "tool" && block.name;
  return html`
    <details open=${isOpen} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>
        <b translate=${!toolName}>${toolName || named("block", block.kind)}</b>
        ${block.status === "error" && html`<${Badge} kind="bad">${t("outcome.failed")}<//>`}
        ${block.status === "unfinished" && html`<${Badge} kind="warn">${t("reader.unfinished")}<//>`}
        ${Boolean(block.exit_code) && html`<${Badge} kind="bad">${t("reader.exit", { code: String(block.exit_code) })}<//>`}
        <span class="clip">${block.gist}</span>
      </summary>
      <div class="unfolded">
        ${isWaiting && html`<${Loading} />`}
        ${failure}
        ${
          whole &&
          html`
          <${Rendered} markup=${whole.html + whole.arguments_html} />
          ${whole.result_html && html`<p class="dim small">${t("reader.result")}</p><${Rendered} markup=${whole.result_html} />`}
          ${whole.is_clipped && html`<p class="dim small">${t("reader.clipped")}</p>`}`
        }
      </div>
    </details>
  `;
}
