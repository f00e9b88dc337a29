// Starts the window. It is plain modules, with no build step:
//
//   core/     the API, signing in, the address, live updates, language and theme
//   parts/    pieces that several screens use
//   changes/  the one dialog through which every change goes: plan, progress, result
//   screens/  one folder for each screen
//   words/    every sentence, in English and Chinese
//
// Text from a conversation is only ever set as text. The one exception is screens/reader/rendered.js.

import { followServer } from "./core/live.js";
import { html, render } from "./core/preact.js";
import { startSession } from "./core/session.js";
import { returnToReader } from "./screens/reader/returning.js";
import { Shell } from "./shell.js";

startSession();
followServer();
returnToReader();
render(html`<${Shell} />`, document.getElementById("window"));
