// Keeps the reader's place while blocks arrive above and below it.

import { useLayoutEffect, useRef, useState } from "../../core/preact.js";
import { noteForBack } from "../../core/router.js";

const NEAR_END = 80;
const NOTE_AFTER_MILLISECONDS = 150;

const blockAt = (position) => document.getElementById(`block-${position}`);
const isAtEnd = () => document.documentElement.scrollHeight - innerHeight - scrollY < NEAR_END;
const scrollToEnd = () => scrollTo(0, document.documentElement.scrollHeight);

/** The first block that shows below the title, and how far down it is. */
function placeNow() {
  const edge = document.querySelector(".reader-head")?.getBoundingClientRect().bottom ?? 0;
  const block = [...document.querySelectorAll(".block")].find((each) => each.getBoundingClientRect().bottom > edge);
  return block && { position: Number(block.dataset.position), top: block.getBoundingClientRect().top };
}

const isAtNewest = (source) => isAtEnd() && !source.state.value.newer;

/** For Back and for a reload. Null stands for the end, wherever that will be by then. */
export const notePlace = (source) => noteForBack({ place: isAtNewest(source) ? null : placeNow() });
export const notedPlace = () => history.state?.place;

function returnTo({ position, top }) {
  const block = blockAt(position);
  if (block) scrollBy(0, block.getBoundingClientRect().top - top);
}

function showOpened({ openedAt, blocks }, remembered) {
  if (openedAt === undefined) return scrollToEnd();
  if (remembered?.position === openedAt) return returnTo(remembered);
  if (openedAt === 0) return scrollTo(0, 0);
  const nearest = blocks.find((block) => block.position >= openedAt) ?? blocks.at(-1);
  blockAt(nearest?.position)?.scrollIntoView();
}

/** Returns whether blocks were appended out of sight. */
export function useScrolling(source, state) {
  const [hasUnseen, setUnseen] = useState(false);
  const before = useRef({});
  const remembered = useRef();

  // A store tells its listeners before the page is drawn again, so this still measures the old page.
  useLayoutEffect(
    () => source.state.listen(() => (before.current = { place: placeNow(), wasAtEnd: isAtEnd() })),
    [source],
  );

  useLayoutEffect(() => {
    const { place, wasAtEnd } = before.current;
    if (state.cause === "opened") {
      showOpened(state, remembered.current);
      remembered.current = null;
      setUnseen(false);
    } else if (state.cause === "older" && place) {
      returnTo(place);
    } else if (state.cause === "appended") {
      if (wasAtEnd && !state.newer && getSelection().isCollapsed) scrollToEnd();
      else setUnseen(Boolean(state.newer) || !isAtEnd());
    }
  }, [state]);

  useLayoutEffect(() => {
    let timer;
    remembered.current = notedPlace();
    function onScroll() {
      if (isAtNewest(source)) setUnseen(false);
      clearTimeout(timer);
      timer = setTimeout(notePlace, NOTE_AFTER_MILLISECONDS, source);
    }
    addEventListener("scroll", onScroll, { passive: true });
    return () => {
      clearTimeout(timer);
      removeEventListener("scroll", onScroll);
    };
  }, [source]);

  return hasUnseen;
}
