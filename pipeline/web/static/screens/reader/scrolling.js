// Takes the reader to a place, and keeps it there while blocks arrive above and below it.

import { useLayoutEffect, useRef, useState } from "../../core/preact.js";
import { noteForBack } from "../../core/router.js";
import { bestOf, markAsCurrent, stopsIn } from "./highlight.js";

const NEAR_END = 80;
const NOTE_AFTER_MILLISECONDS = 150;
const ABOVE_FOOT = 90; // a phone's tabs, and the floating buttons
const TAKING_OVER = ["wheel", "touchmove", "pointerdown", "keydown"];

export const blockAt = (position) => document.getElementById(`block-${position}`);
const allBlocks = () => [...document.querySelectorAll(".block")];
const headEdge = () => document.querySelector(".reader-head")?.getBoundingClientRect().bottom ?? 0;
const isAtEnd = () => document.documentElement.scrollHeight - innerHeight - scrollY < NEAR_END;
const scrollToEnd = () => scrollTo(0, document.documentElement.scrollHeight);

export const firstBlockOnScreen = () => allBlocks().find((each) => each.getBoundingClientRect().bottom > headEdge() + 1);

/** For an element or a range. */
export function isOnScreen(part) {
  const { top, bottom } = part.getBoundingClientRect();
  return top >= headEdge() && bottom <= innerHeight - ABOVE_FOOT;
}

/** The first block that shows below the title, and how far down it is. */
function placeNow() {
  const block = firstBlockOnScreen();
  return block && { position: Number(block.dataset.position), top: block.getBoundingClientRect().top };
}

const isAtNewest = (source) => isAtEnd() && !source.state.value.newer;

/** For Back and for a reload. Null stands for the end, wherever that will be by then. */
export function notePlace(source) {
  if (placeNow()) noteForBack({ place: isAtNewest(source) ? null : placeNow() });
}

export const notedPlace = () => history.state?.place;

function returnTo({ position, top }) {
  const block = blockAt(position);
  if (block) scrollBy(0, block.getBoundingClientRect().top - top);
}

export function showMark(mark) {
  markAsCurrent(mark);
  const holder = mark.range.startContainer.parentElement;
  if (holder.closest(".wide")) holder.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (!isOnScreen(mark.range)) scrollBy(0, mark.range.getBoundingClientRect().top - (headEdge() + innerHeight / 4));
}

/** A goal is a noted place, or a `position` with perhaps `terms` to show in it. Without a position it is the end. */
function moveTo({ position, top, terms, isBackwards }) {
  if (position === undefined) return scrollToEnd();
  if (top !== undefined && blockAt(position)) return returnTo({ position, top });
  if (position === 0 && !terms?.length) return scrollTo(0, 0);
  // With messages only, the block itself may not be shown.
  const blocks = allBlocks();
  const block = blocks.find((each) => Number(each.dataset.position) >= position) ?? blocks.at(-1);
  if (!block) return;
  const marks = stopsIn(block, terms ?? []);
  scrollBy(0, block.getBoundingClientRect().top - headEdge() - 12);
  if (marks.length) showMark(isBackwards === undefined ? bestOf(marks) : marks.at(isBackwards ? -1 : 0));
  else markAsCurrent(null);
}

/** Returns `goTo(goal)`, and `hasUnseen`, which tells that blocks were appended out of sight. */
export function useScrolling(source, state, container) {
  const [hasUnseen, setUnseen] = useState(false);
  const before = useRef({});
  // Blocks go on changing height while their whole texts arrive, so a goal is held until they have, or the user takes over.
  const goal = useRef();
  const pursue = () => goal.current && !goal.current.isLoading && moveTo(goal.current);

  function goTo(wanted) {
    // A page that is on its way will replace the blocks that are held.
    const isHeld =
      !goal.current?.isLoading && source.state.value.blocks.some((block) => block.position === wanted.position);
    goal.current = { ...wanted, isLoading: !isHeld };
    if (isHeld) pursue();
    else source.open(wanted.position);
  }

  // A store tells its listeners before the page is drawn again, so this still measures the old page.
  useLayoutEffect(
    () => source.state.listen(() => (before.current = { place: placeNow(), wasAtEnd: isAtEnd() })),
    [source],
  );

  useLayoutEffect(() => {
    const { place, wasAtEnd } = before.current;
    if (state.cause === "opened") {
      if (!goal.current || goal.current.position !== state.openedAt) moveTo({ position: state.openedAt });
      else goal.current.isLoading = false;
      pursue();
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
    const isUnfolding = () => container.current.querySelector("[aria-busy=true]");
    const listening = new AbortController();
    const listen = (type, listener) =>
      addEventListener(type, listener, { passive: true, capture: true, signal: listening.signal });
    function release() {
      if (!goal.current?.isLoading) goal.current = null;
    }
    const observer = new MutationObserver(() => {
      pursue();
      if (!isUnfolding()) release();
    });
    observer.observe(container.current, { childList: true, subtree: true, attributeFilter: ["aria-busy"] });
    for (const type of TAKING_OVER) listen(type, release);
    // A link may be followed sooner than the timer below.
    listen("click", (event) => event.target.closest?.("a[href]") && notePlace(source));
    listen("scroll", () => {
      if (isAtNewest(source)) setUnseen(false);
      clearTimeout(timer);
      timer = setTimeout(() => {
        if (!isUnfolding()) release();
        notePlace(source);
      }, NOTE_AFTER_MILLISECONDS);
    });
    return () => {
      clearTimeout(timer);
      observer.disconnect();
      listening.abort();
    };
  }, [source]);

  return { goTo, hasUnseen };
}
