// The reader's buttons inside DSH.

import { tellHost } from "../../core/embedding.js";
import { titleOf } from "../../core/format.js";
import { html, useLayoutEffect, useState } from "../../core/preact.js";
import { t } from "../../core/words.js";

export function OpenInHost({ session, summary }) {
  if (session?.state !== "present" || session.source !== "local" || summary.kind === "subagent") return null;
  return html`<button onClick=${() => tellHost("open", { sessionId: session.session_id })}>${t("host.open")}</button>`;
}

/** The position of the first block that the selection touches, or null. */
function selectedPosition() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.toString().trim()) return null;
  const block = [...document.querySelectorAll(".block")].find((each) => selection.getRangeAt(0).intersectsNode(each));
  return block ? Number(block.dataset.position) : null;
}

export function QuoteInHost({ session, summary, blocks }) {
  const [position, setPosition] = useState(null);
  useLayoutEffect(() => {
    const notice = () => setPosition(selectedPosition());
    document.addEventListener("selectionchange", notice);
    return () => document.removeEventListener("selectionchange", notice);
  }, []);
  if (position === null) return null;

  function quote() {
    const time = blocks.find((block) => block.position === position)?.time ?? null;
    tellHost("quote", {
      text: getSelection().toString().trim(),
      title: titleOf(summary),
      sessionKey: summary.session_key,
      position,
      time,
    });
    getSelection().removeAllRanges();
  }

  function ask() {
    // DSH can read only what is in its own home, and not the trash.
    const isInHome = session.state === "present" && session.source === "local";
    tellHost("ask", { text: getSelection().toString().trim(), sessionId: session.session_id, isInHome });
    getSelection().removeAllRanges();
  }

  // Pressing the mouse button would otherwise end the selection before the click.
  const keepSelection = (event) => event.preventDefault();
  return html`
    ${session && html`<button class="primary" onMouseDown=${keepSelection} onClick=${ask}>${t("host.ask")}</button>`}
    <button class="primary" onMouseDown=${keepSelection} onClick=${quote}>${t("host.quote")}</button>`;
}
