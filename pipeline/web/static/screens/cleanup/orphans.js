// Pictures that nothing in the home refers to.

import { ActionButton } from "../../changes/buttons.js";
import { useAnswer } from "../../core/answers.js";
import { day, size } from "../../core/format.js";
import { html, useState } from "../../core/preact.js";
import { t } from "../../core/words.js";
import { Attachment } from "../../parts/attachment.js";
import { Pager, useLastPage } from "../../parts/controls.js";
import { Answer } from "../../parts/states.js";

const PAGE = 18;

export function Orphans() {
  const [offset, setOffset] = useState(0);
  const answer = useAnswer("orphans", { query: { offset, limit: PAGE } });
  useLastPage(answer, offset, PAGE, setOffset);

  const gallery = ({ items, total, total_bytes, kept }) => html`
    <p class="dim">
      ${total ? t("orphans.found", { count: total, size: size(total_bytes) }) : t("orphans.none")}
      ${kept.recent > 0 && ` ${t("orphans.recent", { count: kept.recent })}`}
    </p>
    ${
      items.length > 0 &&
      html`
      <ul class="gallery">
        ${items.map(
          (item) => html`
          <li key=${item.attachment_id}>
            <${Attachment} attachment=${item} isThumbnail />
            <p class="dim small">${size(item.bytes)}<br />${day(item.changed_at)}</p>
          </li>`,
        )}
      </ul>`
    }
    <${Pager} offset=${offset} limit=${PAGE} total=${total} onChange=${setOffset} />
  `;

  return html`
    <section class="card">
      <div class="heading">
        <h2 class="grow">${t("orphans.title")}</h2>
        ${answer.data?.total > 0 && html`<${ActionButton} action="gc-attachments" onDone=${() => setOffset(0)} />`}
      </div>
      <${Answer} answer=${answer} waiting=${t("overview.looking")}>${gallery}<//>
    </section>
  `;
}
