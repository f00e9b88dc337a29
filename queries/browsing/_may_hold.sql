-- Whether a logged text fits `clue`, or has letters that only unescaping or folding would bring out.
create macro _may_hold(logged, clue) as logged is not null and regexp_matches(
    logged,
    '(?is:' || clue || ')|\\u|[İ\x{300}-\x{36F}\x{1100}-\x{11FF}\x{3099}\x{309A}\x{FF10}-\x{FF19}\x{FF21}-\x{FF3A}\x{FF41}-\x{FF5A}]'
);
