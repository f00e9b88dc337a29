// The blocks in order, with each turn's cost after it.

import { costs, joined, shortNumber, sum } from "../../core/format.js";
import { html, useEffect, useRef } from "../../core/preact.js";
import { readerUrl } from "../../core/router.js";
import { t } from "../../core/words.js";
import { Block } from "./block.js";

export function Blocks({ source, state: { summary, blocks, older, newer, error }, turns, sought }) {
  const turnCosts = new Map();
  for (const row of turns) turnCosts.set(row.turn, [...(turnCosts.get(row.turn) ?? []), row]);

  const rows = blocks.flatMap((block, index) => {
    const [previous, next] = [blocks[index - 1], blocks[index + 1]];
    const endsTurn = block.turn !== null && (next ? next.turn !== block.turn : !newer);
    return [
      !previous && !older && html`<${StartedBy} key="parent" summary=${summary} />`,
      !previous && block.is_inherited && html`<p key="copied" class="divider">${t("reader.copied")}</p>`,
      previous?.is_inherited &&
        !block.is_inherited &&
        html`<p key="fork" class="divider">${t("reader.forkBegins")}</p>`,
      html`<${Block} key=${block.position} sessionKey=${summary.session_key} block=${block} isSought=${block.position === sought} />`,
      endsTurn &&
        html`<${TurnCost} key=${`cost-${block.position}`} turn=${block.turn} rows=${turnCosts.get(block.turn)} />`,
    ];
  });
  return html`
    ${older && html`<${More} key=${`older-${older}`} label=${t("reader.older")} load=${source.older} isAutomatic=${!error} />`}
    <div key="blocks">${rows.filter(Boolean)}</div>
    ${newer && html`<${More} key=${`newer-${newer}`} label=${t("reader.newer")} load=${source.newer} isAutomatic=${!error} />`}
  `;
}

export const parentUrl = (summary) => readerUrl(summary.parent_key, { at: summary.parent_position });

function StartedBy({ summary }) {
  if (summary.kind !== "subagent") return null;
  return html`<p class="divider">${summary.has_parent ? html`<a href=${parentUrl(summary)}>${t("reader.startedBy")}</a>` : t("reader.orphaned")}</p>`;
}

/** The cost of rows of `turns`. A call without a price has no currency. */
export function costOf(rows) {
  const priced = rows.filter((row) => row.currency && row.cost !== null);
  const byCurrency = {};
  for (const { currency, cost } of priced) byCurrency[currency] = (byCurrency[currency] ?? 0) + cost;
  return (priced.length && priced.length < rows.length ? "≥ " : "") + costs(byCurrency);
}

/** The line is there before the costs have come, so that their arrival does not move the text. */
function TurnCost({ turn, rows }) {
  if (!rows) return html`<p class="turn-cost clip">${t("reader.turn", { turn })}</p>`;
  const metered = rows.filter((row) => row.total_tokens !== null);
  const tokens = metered.length && t("count.tokens", { amount: shortNumber(sum(metered, (row) => row.total_tokens)) });
  const calls = t("count.calls", { count: sum(rows, (row) => row.calls) });
  return html`<p class="turn-cost clip">${joined(t("reader.turn", { turn }), calls, tokens, t("reader.cost", { cost: costOf(rows) }))}</p>`;
}

/** It loads by itself when it comes near the screen. */
function More({ label, load, isAutomatic }) {
  const button = useRef();
  useEffect(() => {
    if (!isAutomatic) return;
    const observer = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && load(), {
      rootMargin: "400px",
    });
    observer.observe(button.current);
    return () => observer.disconnect();
  }, [isAutomatic]);
  return html`<button ref=${button} class="more" onClick=${load}>${label}</button>`;
}
