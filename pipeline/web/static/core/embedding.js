// The window inside DSH, whose plugin shows it in a frame.

import { recall, remember } from "./storage.js";

const ORIGIN = /^[a-z][a-z\d+.-]*:\/\/[^/*\s]+$/;
const isFramed = window.parent !== window;

function readSettings() {
  const query = new URLSearchParams(location.search);
  // The address loses the settings at the first click, so a frame that is reloaded takes them from storage.
  if (query.get("embed") !== "1") return isFramed ? recall("sessionStorage", "frame") : null;
  const parent = query.get("parent") ?? "";
  return { theme: query.get("theme"), lang: query.get("lang"), parent: ORIGIN.test(parent) ? parent : null };
}

export const frameSettings = readSettings();
export const isEmbedded = frameSettings !== null;
export const canTellHost = Boolean(frameSettings?.parent);

export function rememberForFrame(look) {
  if (isFramed) remember("sessionStorage", "frame", { ...frameSettings, ...look });
}

export function tellHost(type, fields) {
  window.parent.postMessage({ source: "dshdb", type, ...fields }, frameSettings.parent);
}

export function onHostLook(listener) {
  addEventListener("message", ({ source, origin, data }) => {
    const isFromHost = source === window.parent && origin === frameSettings.parent;
    if (isFromHost && data?.source === "dsh" && data.type === "look") listener(data);
  });
}
