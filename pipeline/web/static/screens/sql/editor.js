// CodeMirror, which is fetched only when this screen is opened.

import { html, useEffect, useLayoutEffect, useRef, useState } from "../../core/preact.js";
import { t } from "../../core/words.js";
import { Failure } from "../../parts/states.js";
import { completions } from "./completion.js";

const FOLDER = "/static/vendor/codemirror/";

function addFile(name) {
  const element = name.endsWith(".css")
    ? Object.assign(document.createElement("link"), { rel: "stylesheet", href: FOLDER + name })
    : Object.assign(document.createElement("script"), { src: FOLDER + name });
  return new Promise((resolve, reject) => {
    element.onload = resolve;
    element.onerror = () => reject(Object.assign(new Error(name), { type: "offline" }));
    // They go first, so that the window's own styles win.
    document.head.prepend(element);
  });
}

let loading;
function loadCodeMirror() {
  loading ??= Promise.all(["codemirror.js", "codemirror.css", "show-hint.css"].map(addFile)).then(() =>
    Promise.all(["sql.js", "show-hint.js", "matchbrackets.js"].map(addFile)),
  );
  loading.catch(() => (loading = null));
  return loading;
}

function drawHint(element, _, { text, note }) {
  element.append(text, Object.assign(document.createElement("span"), { textContent: note }));
}

function suggest(editor, schema, isAsked) {
  function hint() {
    const to = editor.getCursor();
    const { word, isQualified, list } = completions(schema, editor.getValue(), editor.getRange({ line: 0, ch: 0 }, to));
    const isWhole = word ? list.some(({ text }) => text === word.toLowerCase()) : !isQualified;
    const isFinished = !isAsked && isWhole;
    const from = { line: to.line, ch: to.ch - word.length };
    return { from, to, list: isFinished ? [] : list.map((each) => ({ ...each, render: drawHint })) };
  }

  // A name that is being made up can begin like a known one. So Enter takes a hint only if the user went for it.
  let isWanted = isAsked;
  const move = (steps) => (_, hints) => {
    isWanted = true;
    hints.moveFocus(steps);
  };
  function enter(_, hints) {
    if (isWanted) return hints.pick();
    hints.close();
    editor.execCommand("newlineAndIndent");
  }
  editor.showHint({ hint, completeSingle: false, extraKeys: { Up: move(-1), Down: move(1), Enter: enter } });
}

/** `handle.current` becomes the CodeMirror, for putting text in at the cursor. */
export function Editor(props) {
  const place = useRef();
  const latest = useRef();
  const [error, setError] = useState();
  const { handle, text } = (latest.current = props);

  function start() {
    if (!place.current) return;
    const run = () => latest.current.onRun();
    const editor = window.CodeMirror(place.current, {
      value: latest.current.text,
      mode: "text/x-pgsql",
      theme: "dshdb",

      lineWrapping: true,
      matchBrackets: true,
      screenReaderLabel: t("sql.editor"),
      // Tab leaves the editor, or the keyboard would be trapped in it.
      extraKeys: {
        "Ctrl-Enter": run,
        "Cmd-Enter": run,
        "Ctrl-Space": () => suggest(editor, latest.current.schema, true),
        Tab: false,
        "Shift-Tab": false,
      },
    });
    editor.on("change", () => latest.current.onChange(editor.getValue()));
    editor.on("inputRead", (_, change) => {
      const isInText = ["string", "comment"].includes(editor.getTokenTypeAt(editor.getCursor()));
      if (change.origin === "+input" && !isInText && !editor.state.completionActive)
        suggest(editor, latest.current.schema, false);
    });
    handle.current = editor;
  }

  useEffect(() => {
    loadCodeMirror().then(start, setError);
    return () => handle.current?.closeHint();
  }, []);
  useLayoutEffect(() => {
    if (handle.current && handle.current.getValue() !== text) handle.current.setValue(text);
  }, [text]);

  return html`<div ref=${place} class="editor" /><${Failure} error=${error} />`;
}
