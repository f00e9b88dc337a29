// A picture that enlarges, or a file to download. The server decides what is safe to show as a picture.

import { apiUrl } from "../core/api.js";
import { joined, size } from "../core/format.js";
import { html, useState } from "../core/preact.js";
import { t } from "../core/words.js";
import { Dialog } from "./dialog.js";
import { Icon } from "./icons.js";

export function Attachment({ attachment, isThumbnail = false }) {
  const [isBroken, setBroken] = useState(false);
  const [isEnlarged, setEnlarged] = useState(false);
  const { attachment_id, kind, bytes, width, height } = attachment;
  const route = `attachments/${encodeURIComponent(attachment_id)}`;
  const name = attachment.name || t(kind === "image" ? "attachment.picture" : "attachment.file");

  if (kind !== "image" || isBroken) {
    return html`
      <a class="file" href=${apiUrl(route)} download=${attachment.name ?? ""}>
        <${Icon} name="download" />${joined(name, bytes !== null && size(bytes), isBroken && t("attachment.broken"))}
      </a>
    `;
  }
  return html`
    <button class="picture" aria-label=${t("attachment.enlarge", { name })} onClick=${() => setEnlarged(true)}>
      <img src=${apiUrl(route, { thumbnail: isThumbnail })} alt="" width=${width} height=${height} loading="lazy" onError=${() => setBroken(true)} />
    </button>
    ${
      isEnlarged &&
      html`
      <${Dialog} title=${name} kind="enlarged" onClose=${() => setEnlarged(false)}>
        <img src=${apiUrl(route)} alt=${name} onClick=${() => setEnlarged(false)} />
      <//>`
    }
  `;
}
