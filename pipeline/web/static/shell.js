// What is around every screen: the top bar, the first sync, and the dialog for changes.

import { ChangeDialog } from "./changes/dialog.js";
import { isEmbedded } from "./core/embedding.js";
import { live } from "./core/live.js";
import { choose, look } from "./core/look.js";
import { html, useEffect, useErrorBoundary, useLayoutEffect, useRef } from "./core/preact.js";
import { address, go } from "./core/router.js";
import { session, signOut } from "./core/session.js";
import { useStore } from "./core/store.js";
import { said, t } from "./core/words.js";
import { Icon } from "./parts/icons.js";
import { Badge, Failure, Loading, Notice, Progress, SyncProgress } from "./parts/states.js";
import { Cleanup } from "./screens/cleanup/cleanup.js";
import { Conversations } from "./screens/conversations/conversations.js";
import { Files } from "./screens/files/files.js";
import { Overview } from "./screens/overview/overview.js";
import { Reader } from "./screens/reader/reader.js";
import { SignIn } from "./screens/sign-in.js";
import { Sql } from "./screens/sql/sql.js";
import { History } from "./screens/trash/history.js";
import { Trash } from "./screens/trash/trash.js";

const SCREENS = {
  "": Overview,
  conversations: Conversations,
  read: Reader,
  files: Files,
  cleanup: Cleanup,
  trash: Trash,
  history: History,
  sql: Sql,
};
const CHANGING_SCREENS = ["conversations", "cleanup", "trash", "history"];
const TABS = [
  { name: "overview", href: "/", screens: [""] },
  { name: "conversations", href: "/conversations", screens: ["conversations", "read"] },
  { name: "files", href: "/files", screens: ["files"] },
  { name: "cleanup", href: "/cleanup", screens: ["cleanup"] },
  { name: "trash", href: "/trash", screens: ["trash", "history"] },
  { name: "sql", href: "/sql", screens: ["sql"] },
];

export function Shell() {
  useStore(look);
  const { secret, problem } = useStore(session);
  if (secret) return html`<${SignedIn} />`;
  return html`
    <header class="top signed-out">${!isEmbedded && html`<${Brand} /><div class="row"><${LookButtons} /></div>`}</header>
    <main>${problem ? html`<${SignIn} problem=${problem} />` : html`<${Loading} />`}</main>
  `;
}

function SignedIn() {
  const server = useStore(live);
  const place = useStore(address);
  const main = useRef();
  const screen = place.path.split("/")[1];

  useEffect(() => {
    addEventListener("keydown", searchOnShortcut);
    return () => removeEventListener("keydown", searchOnShortcut);
  }, []);
  useLayoutEffect(() => {
    if (place.scroll !== undefined) scrollTo(0, place.scroll);
  }, [place]);
  useLayoutEffect(() => {
    // The link that was followed is gone, so the keyboard would otherwise start again from the top bar.
    if (place.scroll !== undefined && document.activeElement === document.body)
      main.current.focus({ preventScroll: true });
  }, [place.path]);

  return html`
    <button class="skip" onClick=${() => main.current.focus()}>${t("shell.skip")}</button>
    <${TopBar} screen=${screen} server=${server} />
    <main ref=${main} tabindex="-1" class=${`screen-${screen || "overview"}`}>
      ${server.isOffline && html`<${Notice} kind="bad">${t("error.offline")}<//>`}
      ${server.is_read_only && CHANGING_SCREENS.includes(screen) && html`<p class="dim small">${t("shell.readOnlyHint")}</p>`}
      ${server.error && html`<${Notice} kind="bad">${t("shell.syncFailed", { error: said(server.error_notice) })}<//>`}
      ${
        server.is_ready
          ? html`<${Screen} key=${place.path} component=${SCREENS[screen]} place=${place} />`
          : html`<${FirstSync} server=${server} />`
      }
      ${server.is_ready && server.stage_notice && html`<div class="sync-note small"><${SyncProgress} server=${server} /></div>`}
    </main>
    <${ChangeDialog} />
  `;
}

function Screen({ component, place }) {
  const [error, retry] = useErrorBoundary(console.error);
  return error ? html`<${Failure} error=${error} retry=${retry} />` : html`<${component} place=${place} />`;
}

function TopBar({ screen, server }) {
  return html`
    <header class="top">
      ${!isEmbedded && html`<${Brand} />`}
      <nav aria-label=${t("shell.screens")}>
        ${TABS.map(
          (tab) => html`
          <a href=${tab.href} aria-current=${tab.screens.includes(screen) ? "page" : null}>
            <${Icon} name=${tab.name} />${t(`screen.${tab.name}`)}
          </a>`,
        )}
      </nav>
      <div class="row">
        ${server.user && html`<${Badge}>${server.user}<//>`}
        ${server.is_read_only && html`<span title=${t("shell.readOnlyHint")}><${Badge} kind="warn">${t("shell.readOnly")}<//></span>`}
        <button class="find" aria-label=${t("shell.search")} onClick=${search} aria-keyshortcuts="Control+K">
          <${Icon} name="search" /><span>${t("shell.search")}</span><kbd aria-hidden="true">Ctrl K</kbd>
        </button>
        ${!isEmbedded && html`<${LookButtons} /><button class="quiet" aria-label=${t("shell.signOut")} title=${t("shell.signOut")} onClick=${signOut}><${Icon} name="leave" /></button>`}
      </div>
    </header>
  `;
}

function Brand() {
  return html`<a class="brand" href="/"><img src="/static/icon.svg" alt="" width="22" height="22" />dshdb</a>`;
}

function LookButtons() {
  const { theme, lang } = look.value;
  const otherTheme = theme === "dark" ? "light" : "dark";
  return html`
    <button class="quiet" lang=${lang === "zh" ? "en" : "zh-Hans"} onClick=${() => choose({ lang: lang === "zh" ? "en" : "zh" })}>
      ${lang === "zh" ? "English" : "中文"}
    </button>
    <button class="quiet" aria-label=${t(`theme.${otherTheme}`)} title=${t(`theme.${otherTheme}`)} onClick=${() => choose({ theme: otherTheme })}>
      <${Icon} name=${otherTheme} />
    </button>
  `;
}

function FirstSync({ server }) {
  if (server.generation === undefined) return !server.isOffline && html`<${Loading} />`;
  return html`
    <div class="empty">
      <h1>${t("shell.firstSync")}</h1>
      <p>${t("shell.firstSyncHint")}</p>
      <${Progress} stage=${server.stage_notice} done=${server.done} total=${server.total} />
    </div>
  `;
}

function searchOnShortcut(event) {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "k") return;
  event.preventDefault();
  if (!document.querySelector("dialog[open]")) search();
}

function search() {
  if (address.value.path !== "/conversations") go("/conversations");
  // Preact draws in a microtask, so the field is there before the next key arrives.
  queueMicrotask(() => {
    const field = document.getElementById("search");
    field?.focus();
    field?.select();
  });
}
