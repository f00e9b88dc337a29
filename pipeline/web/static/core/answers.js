// Asking the API from a component, and asking again when the catalog changes.

import { get, post } from "./api.js";
import { news } from "./live.js";
import { useEffect, useLayoutEffect, useRef, useState } from "./preact.js";

// A log that keeps growing must not keep the server busy, so a slow answer is followed by a longer rest.
const REST_PER_WORK = 10;
const LONGEST_REST = 60_000;
const MOST_KEPT = 20;

// With these, Back shows a screen at once and at its full height, while the fresh answer is on its way.
const kept = new Map();
news.listen(({ isEdit }) => isEdit && kept.clear());

function keep(question, data) {
  kept.delete(question);
  kept.set(question, data);
  if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
}

/**
 * Returns `data`, `error`, `reload`, and `isStale` while `data` still answers an earlier question.
 * With a `body` it is a POST. `every` is the least time between two refreshes while logs grow.
 */
export function useAnswer(route, { query, body, every = 1000 } = {}) {
  const question = JSON.stringify([route, query, body]);
  const [answer, setAnswer] = useState({});
  const reload = useRef();

  useLayoutEffect(() => {
    let request, timer, isDue, isWaiting, restsUntil;

    async function ask() {
      clearTimeout(timer);
      request?.abort();
      const { signal } = (request = new AbortController());
      [isDue, isWaiting] = [false, true];
      const askedAt = Date.now();
      try {
        const data = await (body ? post(route, body, signal) : get(route, query, signal));
        if (signal.aborted) return;
        keep(question, data);
        setAnswer({ question, data });
      } catch (error) {
        if (signal.aborted) return;
        // The shell says that the server is away, and what was on screen is still worth reading.
        const data = error.type === "offline" ? kept.get(question) : undefined;
        setAnswer(data ? { question, data } : { question, error });
      }
      const rest = Math.min(REST_PER_WORK * (Date.now() - askedAt), LONGEST_REST);
      [isWaiting, restsUntil] = [false, Date.now() + Math.max(every, rest)];
      if (isDue) askSoon();
    }

    function askSoon() {
      isDue = true;
      clearTimeout(timer);
      if (!isWaiting) timer = setTimeout(ask, restsUntil - Date.now());
    }

    ask();
    reload.current = ask;
    const stopListening = news.listen(({ isEdit }) => (isEdit ? ask() : askSoon()));
    return () => {
      stopListening();
      clearTimeout(timer);
      request.abort();
    };
  }, [question]);

  const shown = answer.question === question ? answer : { data: kept.get(question) ?? answer.data, isStale: true };
  return { ...shown, reload: () => reload.current() };
}

/** For work that a button starts. Returns `run(work)`, `isBusy` and `error`. */
export function useTask() {
  const [state, setState] = useState({});
  async function run(work) {
    setState({ isBusy: true });
    try {
      await work();
      setState({});
    } catch (error) {
      setState({ error });
    }
  }
  return { ...state, run };
}

/** The value, once it has stopped changing. */
export function useSettled(value, milliseconds) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
