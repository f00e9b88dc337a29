// The policy as it is being edited. It outlasts a look at another screen, and a reload.

import { useAnswer } from "../../core/answers.js";
import { useEffect } from "../../core/preact.js";
import { session } from "../../core/session.js";
import { recall, remember } from "../../core/storage.js";
import { store, useStore } from "../../core/store.js";

/** Null, or the `typed` text, the `keys` that the form has set in it since, and the saved text that it `replaces`. */
const draft = store(recall("sessionStorage", "draft"));
draft.listen((value) => remember("sessionStorage", "draft", value));

/** The server puts the keys into the text. While `isBehind`, `text` still lacks the last of them. */
export function useDraft(saved) {
  const stored = useStore(draft);
  const { user } = session.value;
  const own = stored?.user === user ? stored : null;
  const current = own ?? { user, typed: saved.text, keys: {}, replaces: saved.text };
  const edited = useAnswer("policy/edit", { body: { policy: current.typed, set: current.keys } });

  const hasKeys = Object.keys(current.keys).length > 0;
  const isBehind = hasKeys && Boolean(edited.isStale || !edited.data);
  const text = hasKeys && edited.data ? edited.data.text : current.typed;
  const isEdited = isBehind || text !== saved.text;
  const isUnchanged = !isBehind && text === current.replaces;
  useEffect(() => {
    if (draft.value !== own) return; // an effect runs a moment late, and something has been typed since
    if (own && (!isEdited || (isUnchanged && current.replaces !== saved.text))) draft.set(null);
  }, [own, isEdited, isUnchanged, saved.text]);

  return {
    text,
    isBehind,
    isEdited,
    error: edited.error,
    replaces: current.replaces,
    isOutdated: isEdited && current.replaces !== saved.text,
    values: edited.data?.values && { ...edited.data.values, ...current.keys },
    hasExceptions: edited.data?.has_exceptions,
    setKey: (key, value) => draft.set({ ...current, keys: { ...current.keys, [key]: value } }),
    setText: (typed) => draft.set({ ...current, typed, keys: {} }),
    discard: () => draft.set(null),
  };
}
