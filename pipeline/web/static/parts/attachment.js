// A picture that enlarges, or a file to download. The server decides what is safe to show as a picture.

import { useTask } from "../core/answers.js";
import { download, getFile } from "../core/api.js";
import { joined, size } from "../core/format.js";
import { html, useEffect, useRef, useState } from "../core/preact.js";
import { t } from "../core/words.js";
import { Dialog } from "./dialog.js";
import { Icon } from "./icons.js";
import { Failure } from "./states.js";

export function Attachment({ attachment, isThumbnail = false }) {
  const [isBroken, setBroken] = useState(false);
  const [isEnlarged, setEnlarged] = useState(false);
  const saving = useTask();
  const { attachment_id, kind, bytes, width, height } = attachment;
  const route = `attachments/${encodeURIComponent(attachment_id)}`;
  const name = attachment.name || t(kind === "image" ? "attachment.picture" : "attachment.file");

  if (kind !== "image" || isBroken) {
    return html`
      <button class="file" disabled=${saving.isBusy} onClick=${() => saving.run(() => download(route, { name: attachment.name }))}>
        <${Icon} name="download" />${joined(name, bytes !== null && size(bytes), isBroken && t("attachment.broken"))}
      </button>
      <${Failure} error=${saving.error} />
    `;
  }
  return html`
    <button class="picture" aria-label=${t("attachment.enlarge", { name })} onClick=${() => setEnlarged(true)}>
      <${Picture} route=${route} thumbnail=${isThumbnail} alt="" width=${width} height=${height} onError=${() => setBroken(true)} />
    </button>
    ${
      isEnlarged &&
      html`
      <${Dialog} title=${name} kind="enlarged" onClose=${() => setEnlarged(false)}>
        <${Picture} route=${route} alt=${name} onClick=${() => setEnlarged(false)} />
      <//>`
    }
  `;
}

/** An <img> cannot send the secret, so the picture is fetched for it, once it is in view. */
function Picture({ route, thumbnail, onError, ...attributes }) {
  const element = useRef();
  const [source, setSource] = useState();

  useEffect(() => {
    const request = new AbortController();
    let url;
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      try {
        url = URL.createObjectURL(await getFile(route, { thumbnail }, request.signal));
        setSource(url);
      } catch {
        if (!request.signal.aborted) onError?.();
      }
    });
    observer.observe(element.current);
    return () => {
      observer.disconnect();
      request.abort();
      if (url) URL.revokeObjectURL(url);
    };
  }, [route]);

  return html`<img ref=${element} src=${source ?? blank(attributes)} onError=${onError} ...${attributes} />`;
}

/** It holds the picture's place, so that the text below does not move. */
function blank({ width, height }) {
  return `data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="${width ?? 1}" height="${height ?? 1}"/>`;
}
