// The server gives reasons and warnings in English. The common ones are told again, with what to do about them.

import { fromServer, t } from "./words.js";

// The first that matches counts.
const KNOWN = [
  [/^The cost leaves out ([\d,]+) calls?, as there is no price for (.+)\. A prices file/, "warning.unpriced"],
  [/^([\d,]+) logs? (?:is|are) incomplete/, "warning.incomplete"],
  [/^(.+) holds no sessions: /, "warning.noSessions"],
  [/^A host is running \(or may be.* will stay pending/, "warning.editsMayWait"],
  [/^A host is running .* will stay pending/, "warning.editsPending"],
  [/^A copy of (\S+) stays in (.+)\.$/, "warning.copyStays"],
  [/^\S+ is in use/, "reason.inUse"],
  [/restore it, or run `dshdb unpin`/, "reason.protectedInTrash"],
  [/^it loses its pin/, "reason.losesPin"],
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
  [/^it goes to the trash once the host closes it/, "pending.explained"],
  [/^somebody has saved another policy/, "reason.policyChanged"],
  [/^it is not UTF-8, so an undo/, "reason.policyNotUtf8"],
  [/^interrupted before it was started/, "reason.cancelled"],
];

export function explain(sentence) {
  for (const [pattern, key] of KNOWN) {
    const match = pattern.exec(sentence);
    if (match) return t(key, { name: match[1], detail: match[2] });
  }
  return fromServer(sentence);
}
