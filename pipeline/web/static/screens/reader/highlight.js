// Marks the terms that were searched for. The browser's highlights do so without changing the page's nodes.

import { useEffect } from "../../core/preact.js";
import { finderOf } from "../../core/terms.js";

const MOST_MARKS_IN_A_BLOCK = 500;
const NEARBY_CHARACTERS = 80;

/** A block's text, and where each of its nodes starts in it. A word can span nodes, as in coloured code. */
function textOf(block) {
  const pieces = [];
  let text = "";
  const nodes = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  while (nodes.nextNode()) {
    const node = nodes.currentNode;
    if (node.parentElement.closest(".who")) continue;
    pieces.push({ node, start: text.length });
    text += node.data;
  }
  return { text, pieces };
}

/** Each has its `term`, its `index` in the block's text, and its `range`. */
function marksIn(block, terms) {
  const { text, pieces } = textOf(block);
  const spans = finderOf(terms)(text).slice(0, MOST_MARKS_IN_A_BLOCK);
  return spans.map(([start, end]) => {
    const first = pieces.findLast((piece) => piece.start <= start);
    const last = pieces.findLast((piece) => piece.start < end);
    const range = new Range();
    range.setStart(first.node, start - first.start);
    range.setEnd(last.node, end - last.start);
    return { term: text.slice(start, end).toLowerCase(), index: start, range };
  });
}

/** The marks to step through. The line of a fold is clipped, so its marks count only if there are no others. */
export function stopsIn(block, terms) {
  const all = marksIn(block, terms);
  const unfolded = all.filter(({ range }) => !range.startContainer.parentElement.closest("summary"));
  return unfolded.length ? unfolded : all;
}

/** The first of the marks that have the most different text marked close behind them. */
export function bestOf(marks) {
  const termsNear = ({ index }) =>
    new Set(marks.filter((mark) => mark.index >= index && mark.index < index + NEARBY_CHARACTERS).map((mark) => mark.term));
  const scores = marks.map((mark) => [...termsNear(mark)].join("").length);
  return marks[scores.indexOf(Math.max(...scores))];
}

export function markAsCurrent(mark) {
  if (!mark) CSS.highlights?.delete("current");
  else CSS.highlights?.set("current", Object.assign(new Highlight(mark.range), { priority: 1 }));
}

/** Only the blocks at `positions` are marked, so that what is marked is what Next and Previous go through. */
export function useHighlight(container, { terms, positions }) {
  useEffect(() => {
    if (!terms.length || !CSS.highlights) return;
    const wanted = new Set(positions);
    function markAll() {
      const highlight = new Highlight();
      for (const block of container.current.querySelectorAll(".block")) {
        if (!wanted.has(Number(block.dataset.position))) continue;
        for (const { range } of marksIn(block, terms)) highlight.add(range);
      }
      CSS.highlights.set("hit", highlight);
    }
    const observer = new MutationObserver(markAll);
    observer.observe(container.current, { childList: true, subtree: true });
    markAll();
    return () => {
      observer.disconnect();
      CSS.highlights.delete("hit");
    };
  }, [terms.join("\n"), positions.join()]);
  useEffect(() => () => markAsCurrent(null), []);
}
