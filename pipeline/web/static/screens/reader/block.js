// One block of a conversation: a message, or a folded step of the work.

import { useTask } from "../../core/answers.js";
import { get } from "../../core/api.js";
import { moment, titleOf } from "../../core/format.js";
import { html, useEffect, useRef, useState } from "../../core/preact.js";
import { readerUrl } from "../../core/router.js";
import { named, said, t } from "../../core/words.js";
import { Attachment } from "../../parts/attachment.js";
import { Badge, Failure, Loading } from "../../parts/states.js";
import { Rendered } from "./rendered.js";

const SPEAKERS = { assistant: "block.assistant", user: "block.user", brief: "block.brief", question: "block.question" };

// What the user has unfolded is still so after Back or a switch, since the place is measured with it.
const unfolded = new Set();

/** Whether a block shows all of itself. One that is sought does, as the hit may be in any part of it. */
function useUnfolded(sessionKey, position, isSought) {
  const name = `${position} ${sessionKey}`;
  const [, redraw] = useState();
  const wasSought = useRef(false);
  if (isSought && !wasSought.current) unfolded.add(name);
  wasSought.current = isSought;
  function setUnfolded(isUnfolded) {
    if (isUnfolded) unfolded.add(name);
    else unfolded.delete(name);
    redraw({});
  }
  return [unfolded.has(name), setUnfolded];
}

/** Where there is no room, the folder is cut and the file's name is not. */
export function FilePath({ path }) {
  const cut = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1;
  return html`<span class="file-path"><span class="clip">${path.slice(0, cut)}</span><span class="clip">${path.slice(cut)}</span></span>`;
}

export function Block({ sessionKey, block, isSought }) {
  const { position, attachments } = block;
  const kind = !block.is_message ? "step" : ["assistant", "question"].includes(block.speaker) ? "reply" : "prompt";
  return html`
    <div id=${`block-${position}`} class=${`block ${kind} ${isSought ? "sought" : ""}`} data-position=${position} tabindex="-1">
      <${block.is_message ? Message : Fold} sessionKey=${sessionKey} block=${block} isSought=${isSought} />
      ${attachments.length > 0 && html`<div class="attachments">${attachments.map((each) => html`<${Attachment} attachment=${each} />`)}</div>`}
      ${block.subagents.map((each) => html`<p class="delegation"><a href=${readerUrl(each.session_key, { at: 0 })}>${t("reader.subagent", { title: titleOf(each) })}</a></p>`)}
    </div>
    ${block.endings.map((ending) => html`<p class="ending">${said(ending)}</p>`)}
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
  const [wantsWhole, setWantsWhole] = useUnfolded(sessionKey, block.position, isSought);
  const { whole, failure, isWaiting } = useWhole(sessionKey, block, wantsWhole && block.is_clipped);
  return html`
    <p class="who" aria-busy=${isWaiting}>
      <b>${t(SPEAKERS[block.speaker])}${block.speaker === "question" && block.status === "unfinished" && ` · ${t("reader.unanswered")}`}</b>
      ${block.time && html`<time datetime=${block.time}>${moment(block.time)}</time>`}
    </p>
    <${Rendered} markup=${whole?.html ?? block.html} />
    ${block.is_clipped && !whole && html`<button class="link" onClick=${() => setWantsWhole(true)}>${t("reader.showWhole")}</button>`}
    ${whole?.is_clipped && html`<p class="dim small">${t("reader.clipped")}</p>`}
    ${failure}
  `;
}

function Fold({ sessionKey, block, isSought }) {
  const [isOpen, setOpen] = useUnfolded(sessionKey, block.position, isSought);
  const { whole, failure, isWaiting } = useWhole(sessionKey, block, isOpen);
  const toolName = block.kind === "tool" && block.name;
  return html`
    <details open=${isOpen} onToggle=${(event) => setOpen(event.target.open)}>
      <summary>
        <b translate=${!toolName}>${toolName || named("block", block.kind)}</b>
        ${block.status === "error" && html`<${Badge} kind="bad">${t("outcome.failed")}<//>`}
        ${block.status === "unfinished" && html`<${Badge} kind="warn">${t("reader.unfinished")}<//>`}
        ${Boolean(block.exit_code) && html`<${Badge} kind="bad">${t("reader.exit", { code: String(block.exit_code) })}<//>`}
        ${block.file ? html`<${FilePath} path=${block.file} />` : html`<span class="clip">${block.gist}</span>`}
      </summary>
      <div class="unfolded" aria-busy=${isWaiting}>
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
