// Finding a search's terms in a text, as the server's search does.

/** Matches a character of a term in any of its forms: full-width, or with its accent apart. */
function anyFormOf(character) {
  const code = character.codePointAt(0);
  if (character === " ") return "\\s+";
  const wide = code < 127 ? String.fromCodePoint(code + 0xfee0) : character;
  const escaped = (form) => [...form].map((each) => `\\u{${each.codePointAt(0).toString(16)}}`).join("");
  return `(?:${[...new Set([character, wide, character.normalize("NFD")])].map(escaped).join("|")})`;
}

/** Returns a function that gives the `[start, end]` of each hit in a text. Terms that overlap make one hit. */
export function finderOf(terms) {
  if (!terms.length) return () => [];
  const longestFirst = [...terms].sort((one, other) => other.length - one.length);
  const pattern = new RegExp(`(?=(${longestFirst.map((term) => [...term].map(anyFormOf).join("")).join("|")}))`, "giu");
  return (text) => {
    const spans = [];
    for (const { 1: found, index } of text.matchAll(pattern)) {
      const last = spans.at(-1);
      if (last && index < last[1]) last[1] = Math.max(last[1], index + found.length);
      else spans.push([index, index + found.length]);
    }
    return spans;
  };
}
