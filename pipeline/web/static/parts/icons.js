// Line drawings on a grid of 24 by 24. A control that has only an icon needs a label of its own.

import { html } from "../core/preact.js";

const PATHS = {
  overview: "M5 20v-8M12 20V4M19 20V9",
  conversations: "M4 5h16v11H10l-4 4v-4H4z",
  files: "M6 3h8l4 4v14H6zM14 3v4h4M9 13h6M9 17h6",
  cleanup: "M10 4l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 3v4M17 5h4",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  sql: "M5 7l5 5-5 5M13 18h6",
  search: "M4 11a7 7 0 1 0 14 0 7 7 0 1 0-14 0M16 16l5 5",
  dark: "M20 14A8 8 0 1 1 10 4a7 7 0 0 0 10 10z",
  light:
    "M8 12a4 4 0 1 0 8 0 4 4 0 1 0-8 0M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M19 19l-1.5-1.5M5 19l1.5-1.5M19 5l-1.5 1.5",
  close: "M6 6l12 12M18 6L6 18",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  pin: "M8 4h8M9 4v6l-3 5h12l-3-5V4M12 15v6",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-4",
  check: "M5 13l4 4L19 7",
  start: "M6 11l6-6 6 6M6 19l6-6 6 6",
  end: "M6 5l6 6 6-6M6 13l6 6 6-6",
  previous: "M6 15l6-6 6 6",
  next: "M6 9l6 6 6-6",
};

export function Icon({ name }) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}
