// Preact and htm, in one place. index.html loads Preact as globals.

import htm from "../vendor/htm/htm.module.js";

export const { render } = window.preact;
export const { useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } = window.preactHooks;
export const html = htm.bind(window.preact.h);
