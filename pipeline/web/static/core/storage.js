// A browser can forbid storage, above all in a frame. The window then works, and only forgets.

/** `area` is "localStorage" or "sessionStorage". */
export function recall(area, name) {
  try {
    return JSON.parse(window[area].getItem(`dshdb.${name}`));
  } catch {
    return null;
  }
}

export function remember(area, name, value) {
  try {
    window[area].setItem(`dshdb.${name}`, JSON.stringify(value));
  } catch {
    // See above.
  }
}
