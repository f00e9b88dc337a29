// What could be typed next, from the schema.

const KEYWORDS =
  `select from where group order by having limit offset join left using on as and or not in is null like ilike
  between case when then else end with distinct union all asc desc filter over partition qualify interval
  count sum avg min max round coalesce date_trunc strftime`.split(/\s+/);
const MOST = 50;

/** The candidates for the word that `before` ends in, each with its `text` and a `note`. */
export function completions(schema, sql, before) {
  const [, lead, qualifier, word] = /(\b(?:from|join)\s+)?(?:\b([a-z_]\w*)\.)?(\w*)$/i.exec(before.slice(-200));
  const words = new Set(sql.toLowerCase().match(/\w+/g));
  const relations = schema.map(({ name, kind, signature }) => ({
    text: name,
    note: signature === name ? kind : signature,
  }));
  const columnsOf = (some) =>
    some.flatMap(({ columns }) => columns.map(({ name, type }) => ({ text: name, note: type })));
  const mentioned = schema.filter(({ name }) => words.has(name));
  const qualified = schema.filter(({ name }) => name === qualifier);

  let candidates = [
    ...KEYWORDS.map((text) => ({ text, note: "" })),
    ...columnsOf(mentioned.length ? mentioned : schema),
    ...relations,
  ];
  if (lead) candidates = relations;
  if (qualifier) candidates = columnsOf([qualified, mentioned, schema].find((some) => some.length) ?? []);

  const matching = candidates.filter(({ text }) => text.startsWith(word.toLowerCase()));
  const list = [...new Map(matching.map((each) => [each.text, each])).values()].slice(0, MOST);
  return { word, isQualified: Boolean(qualifier), list };
}
