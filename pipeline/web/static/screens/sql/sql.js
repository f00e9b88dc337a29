// Any question, in SQL. The query that was run is in the address, after the #, where it may be of any length.

import { useAnswer, useTask } from "../../core/answers.js";
import { post, tz } from "../../core/api.js";
import { canChange, news } from "../../core/live.js";
import { html, useLayoutEffect, useRef, useState } from "../../core/preact.js";
import { go, useTitle } from "../../core/router.js";
import { store, useStore } from "../../core/store.js";
import { t } from "../../core/words.js";
import { Prompt } from "../../parts/dialog.js";
import { Empty, Failure, Loading, Warnings } from "../../parts/states.js";
import { Editor } from "./editor.js";
import { Library } from "./library.js";
import { Result } from "./result.js";

// Kept outside the screen, so that a look at another one does not lose what was typed.
const draft = store(
  "select session_key, title, workspace, bytes\nfrom session_groups\nwhere state = 'present'\norder by bytes desc\nlimit 20",
);

function decoded(hash) {
  try {
    return decodeURIComponent(hash);
  } catch {
    return hash;
  }
}

export function Sql({ place }) {
  useTitle(t("screen.sql"));
  const asked = decoded(place.hash);
  const text = useStore(draft);
  const editor = useRef();
  const [runs, setRuns] = useState(0);
  const [shelf, setShelf] = useState("cookbook");
  const [isNaming, setNaming] = useState(false);
  const schema = useAnswer("schema");
  const queries = useAnswer("queries");
  const saving = useTask();

  useLayoutEffect(() => {
    if (asked) draft.set(asked);
  }, [asked]);
  // After a change to the selected rows, the old result would be wrong.
  useLayoutEffect(() => news.listen(({ isOwn }) => isOwn && setRuns((count) => count + 1)), []);

  function run(sql = draft.value) {
    if (!sql.trim()) return;
    draft.set(sql);
    setRuns((count) => count + 1);
    go(`/sql#${encodeURIComponent(sql)}`);
  }

  function save(name, sql) {
    saving.run(async () => {
      await post("queries", { name, sql });
      queries.reload();
      setShelf("saved");
    });
  }

  function insert(word) {
    editor.current?.replaceSelection(word);
    editor.current?.focus();
  }

  return html`
    <div class="heading"><h1>${t("screen.sql")}</h1><span class="dim">${t("sql.intro")}</span></div>
    <div class="sql">
      <div class="stacked">
        <${Editor} handle=${editor} text=${text} schema=${schema.data?.items ?? []} onChange=${(sql) => draft.set(sql)} onRun=${run} />
        <div class="row">
          <button class="primary" disabled=${!text.trim()} onClick=${() => run()}>${t("sql.run")}</button>
          ${canChange() && html`<button disabled=${!text.trim()} onClick=${() => setNaming(true)}>${t("sql.save")}</button>`}
          <span class="dim small">${t("sql.keys")}</span>
        </div>
        <${Failure} error=${saving.error} />
        ${asked ? html`<${Running} key=${`${runs} ${asked}`} sql=${asked} />` : html`<${Empty} icon="sql" title=${t("sql.start")} />`}
      </div>
      <${Library} shelf=${shelf} onShelf=${setShelf} queries=${queries} schema=${schema} onOpen=${run} onInsert=${insert} onForget=${(name) => save(name, null)} />
    </div>
    ${
      isNaming &&
      html`
      <${Prompt} title=${t("sql.save")} label=${t("sql.name")} hint=${t("sql.nameHint")} button=${t("common.save")} maxLength="200"
        suggestions=${queries.data?.saved.map(({ name }) => name)} onSubmit=${(name) => save(name, text)} onClose=${() => setNaming(false)} />`
    }
  `;
}

/** Runs the query once. It is not run again when a log grows, since it may be slow, and rows may be selected. */
function Running({ sql }) {
  const [{ result, error }, setOutcome] = useState({});
  useLayoutEffect(() => {
    const request = new AbortController();
    post("sql", { sql, tz, times_as_text: true }, request.signal).then(
      (result) => setOutcome({ result }),
      (error) => setOutcome({ error }),
    );
    return () => request.abort();
  }, []);
  if (error) return html`<${Failure} error=${error} />`;
  if (!result) return html`<${Loading} text=${t("sql.running")} />`;
  return html`<${Warnings} notices=${result.notices} /><${Result} sql=${sql} result=${result} />`;
}
