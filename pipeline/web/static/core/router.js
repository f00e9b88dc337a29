// The address bar is the state of a screen, so every view can be linked to and Back works.

import { withQuery } from "./api.js";
import { useEffect } from "./preact.js";
import { store } from "./store.js";

/** `scroll` is where the page should be put, if it should move. */
function current(scroll) {
  const query = Object.fromEntries(new URLSearchParams(location.search));
  return { path: location.pathname, query, hash: location.hash.slice(1), scroll };
}

export const address = store(current());

export function go(url, { replace = false, keepScroll = false } = {}) {
  if (replace || new URL(url, location.href).href === location.href) {
    history.replaceState(null, "", url);
  } else {
    noteForBack({ scroll: scrollY });
    history.pushState(null, "", url);
  }
  address.set(current(keepScroll ? undefined : 0));
}

/** Changes some parameters of this screen's address. */
export function setQuery(changes, options) {
  go(withQuery(address.value.path, { ...address.value.query, ...changes }), options);
}

/** Whoever comes back to this address finds the fields in `history.state`. */
export function noteForBack(fields) {
  history.replaceState({ ...history.state, ...fields }, "");
}

export const listUrl = (filters) => withQuery("/conversations", filters);
export const readerUrl = (key, query) => withQuery(`/read/${encodeURIComponent(key)}`, query);

/** A whole number from the address, which anybody can edit. */
export const wholeNumber = (text) => (/^\d{1,9}$/.test(text) ? Number(text) : undefined);

export function useTitle(title) {
  useEffect(() => {
    document.title = `${title} · dshdb`;
  }, [title]);
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => address.set(current(history.state?.scroll ?? 0)));
addEventListener("click", (event) => {
  const link = event.target.closest?.("a[href^='/']:not([download], [target])");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(link.href);
});
