// One conversation, to read. In the address, `at` is the block to open at, and `q` the words to find.

import { useAnswer } from "../../core/answers.js";
import { canTellHost } from "../../core/embedding.js";
import { titleOf } from "../../core/format.js";
import { news } from "../../core/live.js";
import { html, useEffect, useLayoutEffect, useMemo, useRef, useState } from "../../core/preact.js";
import { setQuery, useTitle, wholeNumber } from "../../core/router.js";
import { useStore } from "../../core/store.js";
import { t } from "../../core/words.js";
import { Check } from "../../parts/controls.js";
import { Icon } from "../../parts/icons.js";
import { Empty, Failure, Loading, Notice, Warnings } from "../../parts/states.js";
import { Marks } from "../conversations/row.js";
import { Blocks } from "./blocks.js";
import { ContextChart } from "./context-chart.js";
import { Facts } from "./facts.js";
import { Find, matchBeyond, useMatches } from "./find.js";
import { markAsCurrent, useHighlight } from "./highlight.js";
import { OpenInHost, QuoteInHost } from "./host.js";
import { useTabFromPlace } from "./keyboard.js";
import { ChangedFiles, Outline } from "./outline.js";
import { notedPlace, notePlace, useScrolling } from "./scrolling.js";
import { transcript } from "./transcript.js";

export function Reader({ place }) {
  const { path, query } = place;
  const key = decodeURIComponent(path.slice("/read/".length));
  const sought = wholeNumber(query.at);
  const dialogue = Boolean(query.dialogue);
  const words = query.q ?? "";
  const source = useMemo(() => transcript(key, dialogue), [key, dialogue]);
  const state = useStore(source.state);
  const { summary, error } = state;
  const text = useRef();
  const { goTo, hasUnseen } = useScrolling(source, state, text);
  const [surroundings, setSurroundings] = useState();
  const [showsFacts, setShowsFacts] = useState(false);
  // The search that led here, and its hit. It stays the same while Next and Previous move on.
  const [arrival] = useState({ words, hit: sought });
  const hit = words === arrival.words ? arrival.hit : undefined;
  const matches = useMatches(summary?.session_key ?? key, words, { dialogue, hit, blockCount: summary?.block_count });
  const awaitsMatches = useRef(false);

  useTitle(summary ? titleOf(summary) : t("screen.conversations"));
  useHighlight(text, matches);
  useTabFromPlace(text);
  useClosing(showsFacts, () => setShowsFacts(false));

  useLayoutEffect(() => {
    const stopListening = news.listen(source.refresh);
    return () => {
      stopListening();
      source.stop();
    };
  }, [source]);

  // Only a link or Back has a `scroll`. The reader's own changes to the address leave the place alone.
  useLayoutEffect(() => {
    if (summary && place.scroll === undefined) return;
    const noted = notedPlace();
    awaitsMatches.current = noted === undefined && Boolean(words);
    goTo(noted === undefined ? { position: sought } : { ...noted });
  }, [source, place.scroll === undefined || place]);

  useLayoutEffect(() => {
    if (!awaitsMatches.current || matches.text !== words || !summary) return;
    awaitsMatches.current = false;
    if (sought !== undefined) goTo({ position: sought, terms: matches.terms });
    else if (matches.positions.length) choose(matchBeyond(matches.positions));
  }, [matches, Boolean(summary)]);

  /** Replacing the address forgets what was noted with it. */
  function change(fields) {
    setQuery(fields, { replace: true, keepScroll: true });
    notePlace(source);
  }

  function type(q) {
    awaitsMatches.current = true;
    markAsCurrent(null);
    change({ q, at: null });
  }

  function choose(position, isBackwards) {
    change({ at: position });
    goTo({ position, terms: matches.terms, isBackwards });
  }

  function show(position) {
    awaitsMatches.current = false;
    setShowsFacts(false);
    goTo({ position });
  }

  const jump = (name, position) => html`
    <button class="quiet" aria-label=${t(`reader.${name}`)} title=${t(`reader.${name}`)} onClick=${() => show(position)}><${Icon} name=${name} /></button>`;

  return html`
    <div class="reader-head">
      <div class="entry-name grow">
        <h1 class="clip" title=${summary?.title}>${summary ? titleOf(summary) : t("reader.title")}</h1>
        ${summary && surroundings && html`<${Marks} conversation=${{ ...surroundings.session, kind: summary.kind, tags: surroundings.tags }} />`}
      </div>
      <${Find} text=${words} matches=${matches} sought=${sought} onType=${type} onChoose=${choose} />
      <div class="row">
        ${canTellHost && summary && html`<${OpenInHost} session=${surroundings?.session} summary=${summary} />`}
        <${Check} label=${t("reader.dialogue")} checked=${dialogue} onChange=${(dialogue) => change({ dialogue })} />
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
      ${
        summary &&
        html`
        <aside class=${showsFacts ? "facts open" : "facts"} aria-label=${t("reader.details")}>
          <button class="quiet facts-close" aria-label=${t("reader.closeDetails")} onClick=${() => setShowsFacts(false)}><${Icon} name="close" /></button>
          <${Contents} sessionKey=${summary.session_key} onChoose=${show} />
          <${ContextChart} sessionKey=${summary.session_key} onChoose=${show} />
          <${Surroundings} summary=${summary} onAnswer=${setSurroundings} />
        </aside>`
      }
      <div key="transcript" ref=${text} class="transcript">
        ${!summary && (error ? html`<${Failure} error=${error} retry=${source.refresh} />` : html`<${Loading} />`)}
        ${summary && !state.blocks.length && html`<${Empty} icon="conversations" title=${t("reader.empty")} />`}
        ${summary && html`<${Blocks} source=${source} state=${state} turns=${surroundings?.turns ?? []} sought=${sought} />`}
      </div>
    </div>
    <div class="floating" aria-live="polite">
      ${canTellHost && summary && html`<${QuoteInHost} session=${surroundings?.session} summary=${summary} blocks=${state.blocks} />`}
      ${hasUnseen && html`<button class="primary" onClick=${() => show()}><${Icon} name="end" />${t("reader.unseen")}</button>`}
    </div>
  `;
}

/** On a narrow screen the details cover the text, so Escape or a tap beside them closes them. */
function useClosing(isOpen, close) {
  useEffect(() => {
    if (!isOpen) return;
    const listening = new AbortController();
    const options = { signal: listening.signal };
    addEventListener("keydown", (event) => event.key === "Escape" && close(), options);
    addEventListener("pointerdown", (event) => event.target.closest(".facts, .facts-switch, dialog") || close(), options);
    return () => listening.abort();
  }, [isOpen]);
}

function Contents({ sessionKey, onChoose }) {
  const { data, error, reload } = useAnswer(`outlines/${encodeURIComponent(sessionKey)}`, { every: 3000 });
  return html`
    ${data && html`<${Outline} turns=${data.turns} onChoose=${onChoose} /><${ChangedFiles} files=${data.files} />`}
    ${error?.type !== "not_found" && html`<${Failure} error=${error} retry=${reload} />`}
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
