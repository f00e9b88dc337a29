// State that outlives a component.

import { useLayoutEffect, useState } from "./preact.js";

export function store(value) {
  const listeners = new Set();
  return {
    value,
    set(next) {
      this.value = next;
      for (const listener of [...listeners]) listener(next);
    },
    update(fields) {
      this.set({ ...this.value, ...fields });
    },
    /** Returns the function that stops listening. */
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** The store's value. The component is drawn again whenever that changes. */
export function useStore(watched) {
  const [, redraw] = useState();
  useLayoutEffect(() => watched.listen(() => redraw({})), [watched]);
  return watched.value;
}
