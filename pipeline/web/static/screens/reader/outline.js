// The turns of a conversation, to jump to, and the files that it changed.

import { withQuery } from "../../core/api.js";
import { number } from "../../core/format.js";
import { html, useEffect, useRef, useState } from "../../core/preact.js";
import { said, t } from "../../core/words.js";
import { Badge } from "../../parts/states.js";
import { FilePath } from "./block.js";
import { firstBlockOnScreen } from "./scrolling.js";

const ENDINGS = { error: "outcome.failed", aborted: "outline.cancelled", blocked: "outline.blocked" };

/** The position of the block at the top of the screen. */
function useReadingPosition() {
  const [position, setPosition] = useState();
  useEffect(() => {
    const notice = () => setPosition(Number(firstBlockOnScreen()?.dataset.position));
    notice();
    addEventListener("scroll", notice, { passive: true });
    return () => removeEventListener("scroll", notice);
  }, []);
  return position;
}

export function Outline({ turns, onChoose }) {
  const position = useReadingPosition();
  const current = turns.findLast((turn) => turn.position <= position) ?? turns[0];
  const list = useRef();
  useEffect(() => {
    const row = list.current?.querySelector("[aria-current=true]");
    if (row && !list.current.matches(":hover")) list.current.scrollTop = row.offsetTop - list.current.clientHeight / 2;
  }, [current?.turn]);
  if (!turns.length) return null;

  // The outline is one stop for Tab, however long it is.
  function onKeyDown(event) {
    const item = event.target.closest("li");
    const other = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
    if (!other) return;
    event.preventDefault();
    other.firstElementChild.focus();
  }

  return html`
    <section>
      <h2 id="outline-title">${t("outline.title")}</h2>
      <ol ref=${list} class="outline" aria-labelledby="outline-title" onKeyDown=${onKeyDown}>
        ${turns.map(
          (turn) => html`
          <li key=${turn.turn}>
            <button aria-current=${turn === current} tabindex=${turn === current ? 0 : -1} title=${turn.prompt} onClick=${() => onChoose(turn.position)}>
              <span class="dim">${turn.turn}</span>
              <span class="clip grow">${turn.prompt || turn.answer || t("reader.turn", { turn: turn.turn })}</span>
              ${
                turn.ending &&
                html`<span title=${said(turn.ending)}>
                  <${Badge} kind=${turn.end_reason === "error" ? "bad" : "warn"}>${t(ENDINGS[turn.end_reason] ?? "outline.cutOff")}<//>
                </span>`
              }
            </button>
          </li>`,
        )}
      </ol>
    </section>
  `;
}

export function ChangedFiles({ files }) {
  if (!files.length) return null;
  return html`
    <section>
      <details class="changed-files">
        <summary>${t("outline.files", { count: files.length })}</summary>
        <ul>
          ${files.map(
            ({ path, changes }) => html`
            <li key=${path}>
              <a href=${withQuery("/files", { path })} title=${path}><${FilePath} path=${path} /></a>
              <span class="dim">×${number(changes)}</span>
            </li>`,
          )}
        </ul>
      </details>
    </section>
  `;
}
