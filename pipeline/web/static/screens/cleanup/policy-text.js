// Reads and writes single keys of a policy's TOML, leaving its comments and workspaces as they are.
// The server judges the text, so nothing here has to understand all of TOML.

const VALUE = String.raw`("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s#]+)`;
const lineOf = (key, prefix = "") => new RegExp(String.raw`^[ \t]*${prefix}${key}[ \t]*=[ \t]*${VALUE}`, "m");

/** The general keys, and the workspaces that follow them, even as an example in a comment. */
function split(text, tables = /^[ \t]*\[/m) {
  const start = text.search(tables);
  return start < 0 ? [text, ""] : [text.slice(0, start), text.slice(start)];
}

/** The value without its quotes, or "" if the key is not set. */
export function readKey(text, key) {
  return (
    lineOf(key)
      .exec(split(text)[0])?.[1]
      .replace(/^(["'])(.*)\1$/, "$2") ?? ""
  );
}

/** `literal` is the value as TOML. Null turns the key's line into a comment. */
export function writeKey(text, key, literal) {
  const [general, workspaces] = split(text);
  const line = () => `${key} = ${literal}`;
  if (lineOf(key).test(general)) return general.replace(lineOf(key), literal === null ? "# $&" : line) + workspaces;
  if (literal === null) return text;

  const [before, rest] = split(text, /^[ \t#]*\[/m);
  const commented = lineOf(key, "#[ \\t]*");
  return commented.test(before) ? before.replace(commented, line) + rest : `${line()}\n${text}`;
}
