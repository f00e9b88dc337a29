// The theme and the language: the host's in a frame, else the user's choice, else the system's.

import { frameSettings, isEmbedded, onHostLook, rememberForFrame } from "./embedding.js";
import { recall, remember } from "./storage.js";
import { store } from "./store.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
let chosen = {};

export const look = store({});

export function choose({ theme, lang }) {
  if (theme === "light" || theme === "dark") chosen = { ...chosen, theme };
  if (lang === "en" || lang === "zh") chosen = { ...chosen, lang };
  if (isEmbedded) rememberForFrame(chosen);
  else if (theme || lang) remember("localStorage", "look", chosen);
  apply();
}

function apply() {
  const theme = chosen.theme ?? (systemIsDark.matches ? "dark" : "light");
  const lang = chosen.lang ?? (navigator.language.startsWith("zh") ? "zh" : "en");
  document.documentElement.dataset.theme = theme;
  document.documentElement.lang = lang === "zh" ? "zh-Hans" : "en";
  look.set({ theme, lang });
}

choose(frameSettings ?? recall("localStorage", "look") ?? {});
systemIsDark.addEventListener("change", apply);
if (isEmbedded) onHostLook(choose);
