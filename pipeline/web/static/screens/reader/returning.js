// DSH drops the frame whenever History is left, as it is for a quote. The next frame goes on reading at the same place.

import { canTellHost } from "../../core/embedding.js";
import { go, noteForBack } from "../../core/router.js";
import { recall, remember } from "../../core/storage.js";

function noteReading() {
  const isReading = location.pathname.startsWith("/read/");
  const reading = { url: location.pathname + location.search, noted: history.state };
  remember("sessionStorage", "reading", isReading ? reading : null);
}

export function returnToReader() {
  if (!canTellHost) return;
  addEventListener("pagehide", noteReading);
  const reading = recall("sessionStorage", "reading");
  if (!reading || location.pathname !== "/") return;
  go(reading.url, { replace: true });
  noteForBack(reading.noted);
}
