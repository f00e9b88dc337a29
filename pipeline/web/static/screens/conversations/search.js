// The search field. What is typed goes into the address after a short pause.

import { html, useLayoutEffect, useRef } from "../../core/preact.js";
import { setQuery } from "../../core/router.js";
import { t } from "../../core/words.js";
import { Check } from "../../parts/controls.js";
import { Icon } from "../../parts/icons.js";

const PAUSE_MILLISECONDS = 120;

/** `onLeave` is told the words when the user goes on to their results, which may not be there yet. */
export function Search({ query, onLeave }) {
  const field = useRef();
  const timer = useRef();
  const sent = useRef();
  const words = query.q ?? "";

  // The field is set only when the address changed for another reason, such as Back, so typing is never overwritten.
  useLayoutEffect(() => {
    if (words !== sent.current) field.current.value = sent.current = words;
  }, [words]);
  useLayoutEffect(() => {
    // Elements have no property for this event, so Preact cannot attach it.
    field.current.addEventListener("compositionend", searchSoon);
    return () => clearTimeout(timer.current);
  }, []);

  function searchSoon(event) {
    clearTimeout(timer.current);
    // Pinyin that has not become characters yet is not what the user is looking for.
    if (event.isComposing) return;
    onLeave(null);
    timer.current = setTimeout(searchNow, PAUSE_MILLISECONDS);
  }

  function searchNow() {
    clearTimeout(timer.current);
    if (sent.current === field.current.value) return;
    const isRefining = Boolean(sent.current);
    sent.current = field.current.value;
    setQuery({ q: sent.current, offset: null }, { replace: isRefining });
  }

  function goToResults(event) {
    if (event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
    event.preventDefault();
    const isEnter = event.key === "Enter";
    searchNow();
    // A second Enter, typed before the results came, is meant for the first of them.
    onLeave((before) => ({ words: sent.current, opens: isEnter && before?.words === sent.current }));
  }

  return html`
    <div class="search" role="search">
      <${Icon} name="search" />
      <input ref=${field} id="search" type="search" maxlength="500" autocomplete="off" aria-label=${t("search.label")}
        placeholder=${t("search.placeholder")} onInput=${searchSoon} onKeyDown=${goToResults} />
      <${Check} label=${t("search.tools")} checked=${query.tools} onChange=${(tools) => setQuery({ tools, offset: null })} />
    </div>
  `;
}
