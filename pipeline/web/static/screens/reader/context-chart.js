// The context of each model call over the conversation: how much came from the cache, and where that was lost.

import { useAnswer } from "../../core/answers.js";
import { joined, shortNumber } from "../../core/format.js";
import { html, useState } from "../../core/preact.js";
import { named, t } from "../../core/words.js";
import { Failure } from "../../parts/states.js";

const MOST_BARS = 60;
const REFRESH_MILLISECONDS = 10_000;
const percent = (share) => `${100 * share}%`;

/** In a long conversation a bar stands for several calls, and shows the worst miss among them, or else the last. */
function barsOf(calls) {
  const each = Math.ceil(calls.length / MOST_BARS);
  return Array.from({ length: Math.ceil(calls.length / each) }, (_, index) => {
    const own = calls.slice(index * each, (index + 1) * each);
    const shown = own.reduce((worst, call) => ((call.resent_tokens ?? 0) >= (worst.resent_tokens ?? 0) ? call : worst));
    return { ...shown, follows_compaction: own.some((call) => call.follows_compaction) };
  });
}

function describe(bar) {
  return joined(
    bar.turn !== null && t("reader.turn", { turn: bar.turn }),
    t("context.call", { all: shortNumber(bar.context_tokens), cached: shortNumber(bar.cache_read_tokens) }),
    bar.cause ? named("missed", bar.cause) : bar.follows_compaction && t("context.compaction"),
  );
}

export function ContextChart({ sessionKey, onChoose }) {
  const { data, error, reload } = useAnswer(`contexts/${encodeURIComponent(sessionKey)}`, { every: REFRESH_MILLISECONDS });
  const [pointedAt, setPointedAt] = useState();
  if (error) return error.type === "not_found" ? null : html`<${Failure} error=${error} retry=${reload} />`;
  if (!data || data.items.length < 2) return null;
  const bars = barsOf(data.items);
  const highest = Math.max(...bars.map((bar) => bar.context_tokens));
  const current = Math.min(pointedAt ?? bars.length, bars.length - 1);

  // The chart is one stop for Tab.
  function onKeyDown(event) {
    const other = { ArrowRight: event.target.nextElementSibling, ArrowLeft: event.target.previousElementSibling }[event.key];
    other?.focus();
  }

  return html`
    <section>
      <h2>${t("context.title")}</h2>
      <div class="context-chart" role="group" aria-label=${t("context.title")} onKeyDown=${onKeyDown}>
        ${bars.map(
          (bar, index) => html`
          <button class=${[bar.cause && "missed", bar.follows_compaction && "compacted"].filter(Boolean).join(" ")}
            aria-label=${describe(bar)} tabindex=${index === current ? 0 : -1}
            onFocus=${() => setPointedAt(index)} onPointerEnter=${() => setPointedAt(index)}
            onClick=${() => bar.position !== null && onChoose(bar.position)}>
            <span class="uncached" style=${{ height: percent((bar.context_tokens - bar.cache_read_tokens) / highest) }} />
            <span class="cached" style=${{ height: percent(bar.cache_read_tokens / highest) }} />
          </button>`,
        )}
      </div>
      <p class="context-legend dim small">
        ${["cached", "uncached", "missed", "compaction"].map((name) => html`<span><i class=${name} />${t(`context.${name}`)}</span>`)}
      </p>
      <p class="context-caption dim small">${describe(bars[current])}</p>
    </section>
  `;
}
