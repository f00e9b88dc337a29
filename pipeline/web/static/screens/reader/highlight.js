// Marks the words that were searched for. The browser's highlights do so without changing the page's nodes.

import { useEffect } from "../../core/preact.js";

const MOST_MARKS = 2000;

function rangesOf(root, pattern) {
  const ranges = [];
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (texts.nextNode() && ranges.length < MOST_MARKS) {
    const node = texts.currentNode;
    for (const { 0: word, index } of node.data.matchAll(pattern)) {
      ranges.push(
        new StaticRange({
          startContainer: node,
          startOffset: index,
          endContainer: node,
          endOffset: index + word.length,
        }),
      );
    }
  }
  return ranges.slice(0, MOST_MARKS);
}

export function useHighlight(container, search = "") {
  useEffect(() => {
    const words = search.match(/[^\s"“”]+/g);
    if (!words || !CSS.highlights) return;
    const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "gi");
    const mark = () => CSS.highlights.set("hit", new Highlight(...rangesOf(container.current, pattern)));
    const observer = new MutationObserver(mark);
    observer.observe(container.current, { childList: true, subtree: true });
    mark();
    return () => {
      observer.disconnect();
      CSS.highlights.delete("hit");
    };
  }, [search]);
}
