// The only place where anything is set as HTML. The server renders these fields so that they run and fetch nothing.

import { html, useLayoutEffect, useRef } from "../../core/preact.js";

export function Rendered({ markup }) {
  const element = useRef();
  useLayoutEffect(() => {
    for (const link of element.current.querySelectorAll("a[href]")) link.target = "_blank";
    // The keyboard must be able to scroll a wide table.
    for (const table of element.current.querySelectorAll(".wide")) table.tabIndex = 0;
  }, [markup]);
  // Preact leaves the nodes alone while the markup is the same, so a selection survives a refresh.
  return html`<div ref=${element} class="prose" dangerouslySetInnerHTML=${{ __html: markup }} />`;
}
