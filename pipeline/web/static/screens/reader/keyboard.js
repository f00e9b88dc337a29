// Lets Tab go on from what is on screen. The browser would start at the first block that is loaded, far above.

import { useLayoutEffect } from "../../core/preact.js";
import { firstBlockOnScreen } from "./scrolling.js";

const startHere = () => firstBlockOnScreen()?.focus({ preventScroll: true });

function isOutOfSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom < 0 || top > innerHeight;
}

export function useTabFromPlace(container) {
  useLayoutEffect(() => {
    const transcript = container.current;
    let scrollAtTab;
    function onKeyDown({ key }) {
      if (key !== "Tab") return;
      const focused = document.activeElement;
      if (focused.matches("body, main") || (transcript.contains(focused) && isOutOfSight(focused))) startHere();
      scrollAtTab = transcript.contains(document.activeElement) ? undefined : scrollY;
      setTimeout(() => {
        scrollAtTab = undefined;
      });
    }
    function onFocusIn({ target }) {
      if (scrollAtTab === undefined) return;
      // Tab has come from outside the text, and the browser has already scrolled to what it chose.
      scrollTo(0, scrollAtTab);
      scrollAtTab = undefined;
      if (isOutOfSight(target)) startHere();
    }
    addEventListener("keydown", onKeyDown);
    transcript.addEventListener("focusin", onFocusIn);
    return () => {
      removeEventListener("keydown", onKeyDown);
      transcript.removeEventListener("focusin", onFocusIn);
    };
  }, []);
}
