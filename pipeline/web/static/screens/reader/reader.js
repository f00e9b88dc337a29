// One conversation, to read. In the address, `at` is the block to open at, and `q` the words to mark.

import { useAnswer } from "../../core/answers.js";
import { canTellHost } from "../../core/embedding.js";
import { titleOf } from "../../core/format.js";
import { news } from "../../core/live.js";
import { html, useLayoutEffect, useMemo, useRef, useState } from "../../core/preact.js";
import { setQuery, useTitle, wholeNumber } from "../../core/router.js";
import { useStore } from "../../core/store.js";
import { t } from "../../core/words.js";
import { Check } from "../../parts/controls.js";
import { Icon } from "../../parts/icons.js";
import { Empty, Failure, Loading, Notice, Warnings } from "../../parts/states.js";
import { Marks } from "../conversations/row.js";
import { Blocks } from "./blocks.js";
import { Facts } from "./facts.js";
import { useHighlight } from "./highlight.js";
import { OpenInHost, QuoteInHost } from "./host.js";
import { notedPlace, notePlace, useScrolling } from "./scrolling.js";
import { transcript } from "./transcript.js";

export function Reader({ place: { path, query } }) {
  const key = decodeURIComponent(path.slice("/read/".length));
  const sought = wholeNumber(query.at);
  const dialogue = Boolean(query.dialogue);
  const source = useMemo(() => transcript(key, dialogue), [key, dialogue, sought]);
  const state = useStore(source.state);
  const hasUnseen = useScrolling(source, state);
  const [surroundings, setSurroundings] = useState();
  const [showsFacts, setShowsFacts] = useState(false);
  const text = useRef();

  const { summary, error } = state;

  useTitle(summary ? titleOf(summary) : t("screen.conversations"));
  useHighlight(text, query.q);
  useLayoutEffect(() => {
    const noted = notedPlace();
    source.open(noted === undefined ? sought : noted?.position);
    const stopListening = news.listen(source.refresh);
    return () => {
      stopListening();
      source.stop();
    };
  }, [source]);

  function setDialogue(dialogue) {
    setQuery({ dialogue }, { replace: true, keepScroll: true });
    notePlace(source);
  }

  const jump = (name, position) => html`
    <button class="quiet" aria-label=${t(`reader.${name}`)} title=${t(`reader.${name}`)} onClick=${() => source.open(position)}><${Icon} name=${name} /></button>`;

  return html`
    <div class="reader-head">
      <div class="entry-name grow">
        <h1 class="clip" title=${summary?.title}>${summary ? titleOf(summary) : t("reader.title")}</h1>
        ${summary && surroundings && html`<${Marks} conversation=${{ ...surroundings.session, kind: summary.kind, tags: surroundings.tags }} />`}
      </div>
      <div class="row">
        ${canTellHost && summary && html`<${OpenInHost} session=${surroundings?.session} summary=${summary} />`}
        <${Check} label=${t("reader.dialogue")} checked=${dialogue} onChange=${setDialogue} />
        ${jump("start", 0)}${jump("end")}
        <button class="facts-switch" aria-expanded=${showsFacts} onClick=${() => setShowsFacts(!showsFacts)}>${t("reader.details")}</button>
      </div>
      ${
        summary &&
        (error || state.notices.length > 0) &&
        html`
        <div class="reader-notices">
          ${error?.type === "not_found" ? html`<${Notice}>${t("reader.gone")}<//>` : html`<${Failure} error=${error} retry=${source.refresh} />`}
          <${Warnings} notices=${state.notices} />
        </div>`
      }
    </div>
    <div class="reader">
      <div ref=${text} class="transcript">
        ${!summary && (error ? html`<${Failure} error=${error} retry=${source.refresh} />` : html`<${Loading} />`)}
        ${summary && !state.blocks.length && html`<${Empty} icon="conversations" title=${t("reader.empty")} />`}
        ${summary && html`<${Blocks} source=${source} state=${state} turns=${surroundings?.turns ?? []} sought=${sought} />`}
      </div>
      ${
        summary &&
        html`
        <aside class=${showsFacts ? "facts open" : "facts"} aria-label=${t("reader.details")}>
          <${Surroundings} summary=${summary} onAnswer=${setSurroundings} />
        </aside>`
      }
    </div>
    <div class="floating" aria-live="polite">
      ${canTellHost && summary && html`<${QuoteInHost} summary=${summary} blocks=${state.blocks} />`}
      ${hasUnseen && html`<button class="primary" onClick=${() => source.open()}><${Icon} name="end" />${t("reader.unseen")}</button>`}
    </div>
  `;
}

/** These are asked for by the whole key, which is known only once the transcript has come. */
function Surroundings({ summary, onAnswer }) {
  const answer = useAnswer(`conversations/${encodeURIComponent(summary.session_key)}`);
  useLayoutEffect(() => onAnswer(answer.data), [answer.data]);
  return html`
    <${Facts} summary=${summary} surroundings=${answer.data} />
    ${answer.error?.type !== "not_found" && html`<${Failure} error=${answer.error} retry=${answer.reload} />`}
  `;
}
