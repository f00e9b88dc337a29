// Sentences in the reader's language.

import { look } from "./look.js";

const load = async (name) => (await fetch(`/static/words/${name}.json`)).json();
const [en, zh] = await Promise.all(["en", "zh"].map(load));
const WORDS = { en, zh };

/** `{name}` in a sentence stands for a value. "one|several" is chosen between by the value `count`. */
export function t(key, values = {}) {
  const forms = (WORDS[look.value.lang][key] ?? key).split("|");
  const sentence = values.count === 1 ? forms[0] : forms.at(-1);
  return sentence.replace(/\{(\w+)\}/g, (_, name) => values[name]?.toLocaleString(look.value.lang) ?? "");
}

/** For a name from the server, which may be newer than the window. One without a sentence is shown as it is. */
export function named(group, name) {
  return `${group}.${name}` in en ? t(`${group}.${name}`) : name;
}

/** The server words each notice in both languages. To recognise one, compare its `code`. */
export function said(notice) {
  return notice?.text[look.value.lang];
}
