// Undoes what terminals and chat do to text. Line numbers stay as they were.

/** Colours and cursor moves, window titles, and changes of character set or keypad. */
// eslint-disable-next-line no-control-regex
const TERMINAL_CODE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()]\w|[=>])/;
/** Chat lets a fence share its line with the data. */
const JOINED_FENCE = /^```(?=\w+:\s|[{[]|- )|(?<=[^\s`])```(?=\r?$)/;
const QUOTE_MARK = /^>(?: |(?=\r?$))/;
const QUOTED_DATA = /^> +["-]? ?(apiVersion|kind)"?:/m;
/** Curly quotes around what only an API server writes. Anywhere else they are somebody's text, or their mistake. */
const CURLED_DATA = /(status|resourceVersion)”?: [“”]/;

export function tidy(saved: string): string {
  const [text, litter] = [straightened(saved), litterIn(saved)];
  return litter ? text.replace(litter, '') : text;
}

/** For each offset in the tidy text, where that character is in the saved one. */
export function savedOffsets(saved: string, offsets: readonly number[]): Map<number, number> {
  const litter = litterIn(saved);
  const pieces = litter ? straightened(saved).matchAll(litter) : undefined;
  let [piece, removed] = [pieces?.next().value, 0];
  const found = new Map<number, number>();
  for (const offset of offsets.toSorted((left, right) => left - right)) {
    for (; piece && piece.index <= offset + removed; piece = pieces?.next().value) removed += piece[0].length;
    found.set(offset, offset + removed);
  }
  return found;
}

/** Moves no character. */
function straightened(saved: string): string {
  let text = saved.includes('\n') ? saved : saved.replaceAll('\r', '\n');
  // Web pages and chat indent with no-break spaces.
  if (text.includes('\u00a0')) text = text.replace(/^[ \u00a0>-]+|:\u00a0/gm, (lead) => lead.replaceAll('\u00a0', ' '));
  return text.includes('”') && CURLED_DATA.test(text) ? text.replace(/[“”]/g, '"').replace(/[‘’]/g, "'") : text;
}

/** What to take out. Most texts have none of it, and are not searched line by line. */
function litterIn(text: string): RegExp | undefined {
  const patterns = [
    ...(text.includes('\x1b') ? [TERMINAL_CODE] : []),
    ...(text.includes('```') ? [JOINED_FENCE] : []),
    ...(text.includes('\n> ') && QUOTED_DATA.test(text) ? [QUOTE_MARK] : []),
  ];
  return patterns.length > 0 ? new RegExp(patterns.map(({ source }) => source).join('|'), 'gm') : undefined;
}
