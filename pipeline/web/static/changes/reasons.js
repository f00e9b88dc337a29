// The executor gives its reasons as English sentences. The common ones are told again, with what to do about them.

import { fromServer, t } from "../core/words.js";

// The first that matches counts.
const REASONS = [
  [/is in use/, "reason.inUse"],
  [/restore it, or run `dshdb unpin`/, "reason.protectedInTrash"],
  [/ is pinned$/, "reason.pinned"],
  [/ is tagged keep$/, "reason.tagged"],
  [/^a host is running/, "reason.hostRunning"],
  [/changed in the last hour/, "reason.recentlyChanged"],
  [/since the plan was made|changed while it was being moved/, "reason.changed"],
  [/has an active schedule$/, "reason.schedule"],
  [/--ignore-schedule (.+)$/, "reason.loggedSchedule"],
  [/^it is in the trash; /, "reason.inTrash"],
  [/is no longer in (the trash|sessions\/)$/, "reason.moved"],
  [/removed for good, and cannot come back/, "reason.gone"],
  [/^it has been used since/, "reason.usedSince"],
  [/^a session with the id .* already exists/, "reason.exists"],
  [/^(.+) is (?:behind )?a link$/, "reason.link"],
  [/run `dshdb recover`$/, "reason.interrupted"],
  [/^it is already tagged (.+)$/, "reason.alreadyTagged"],
  [/^it is not tagged (.+)$/, "reason.notTagged"],
  [/^interrupted before it was started/, "reason.cancelled"],
];

export function explain(reason) {
  for (const [pattern, key] of REASONS) {
    const match = pattern.exec(reason);
    if (match) return t(key, { name: match[1] });
  }
  return fromServer(reason);
}
