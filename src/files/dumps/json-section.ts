import { printParseErrorCode, visit } from 'jsonc-parser';
import { parseJson } from '../../common/json.ts';
import { LIST_KEYS } from '../../common/list-keys.ts';
import { MAX_DEPTH } from './limits.ts';
import type { Damage, Placed, Section } from './section.ts';
import type { Work } from './slices.ts';

const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];

/** Enough of a damaged value to find its first fault in. */
const MAX_DIAGNOSED_LENGTH = 4 * 1024 * 1024;

/** With its quotes, its colon and the white space that a formatter puts after it. */
const MAX_KEY_LENGTH = 100;

const CAUSES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  CommaExpected: 'a comma is missing',
  ColonExpected: 'a colon is missing',
  ValueExpected: 'a value is missing',
  PropertyNameExpected: 'a quoted key is missing, or a comma is left over',
  UnexpectedEndOfString: 'a string is not closed, as when a terminal wraps a long line',
  InvalidCommentToken: 'JSON has no comments',
  InvalidEscapeCharacter: 'a backslash escapes nothing',
  CloseBraceExpected: 'a closing brace is missing',
  CloseBracketExpected: 'a closing bracket is missing',
};

/** Reads the object or array that opens at `start`. */
export function* readJsonSection(text: string, start: number): Work<Section> {
  const elements: Placed[] = [];
  const section = (end: number, value: unknown, damage?: Damage): Section => {
    return { value, elements, damage, place: { syntax: 'json', start, end, path: [] } };
  };
  const damaged = (damage: Damage): Section => section(text.length, undefined, damage);

  // The text without the elements of its list, which are parsed as they are passed.
  let outline = '';
  let copiedTo = start;
  const list = text.charCodeAt(start) === OPEN_BRACKET ? start : listIn(text, start);
  if (list !== undefined) {
    for (let at = nextBracket(text, list + 1); opens(text.charCodeAt(at)); at = nextBracket(text, copiedTo)) {
      const between = text.slice(copiedTo, at);
      if (elements.length === 0) outline = between;
      else if (between.trim() !== ',') return damaged(strayText(copiedTo, between));
      const end = endOfValue(text, at);
      if (typeof end !== 'number') return damaged(end);
      const value = parseJson(text.slice(at, end));
      if (value === undefined) return damaged(faultIn(text, at));
      elements.push({ value, place: { syntax: 'json', start: at, end, path: [] } });
      copiedTo = end;
      yield;
    }
  }

  const openBrackets = elements.length === 0 ? 0 : list === start ? 1 : 2;
  const end = endOfValue(text, copiedTo, openBrackets, start);
  if (typeof end !== 'number') return damaged(end);
  const value = parseJson(outline + text.slice(copiedTo, end));
  return value === undefined ? section(end, value, faultIn(text, start)) : section(end, value);
}

/** Where the object's list opens, if it has one. */
function listIn(text: string, start: number): number | undefined {
  for (let from = start + 1; ;) {
    const at = nextBracket(text, from);
    if (!opens(text.charCodeAt(at))) return undefined;
    const key = /"(\w+)"\s*:\s*$/.exec(text.slice(Math.max(from, at - MAX_KEY_LENGTH), at))?.[1] ?? '';
    if (text.charCodeAt(at) === OPEN_BRACKET && LIST_KEYS.some((each) => each === key)) return at;
    const end = endOfValue(text, at);
    if (typeof end !== 'number') return undefined;
    from = end;
  }
}

/** Just past the bracket that closes the value. `depth` brackets, from `valueStart` on, are open already. */
function endOfValue(text: string, from: number, depth = 0, valueStart = from): number | Damage {
  for (let at = nextBracket(text, from), open = depth; at < text.length; at = nextBracket(text, at + 1)) {
    open += opens(text.charCodeAt(at)) ? 1 : -1;
    if (open === 0) return at + 1;
    if (open > MAX_DEPTH) return { offset: at, cause: `it nests deeper than ${MAX_DEPTH} levels` };
  }
  const fault = firstFault(text, valueStart);
  if (fault && fault.offset < lastLineStart(text)) return fault;
  return { offset: text.trimEnd().length, cause: 'it ends in the middle of the JSON, so it was cut short' };
}

/** The next bracket or brace outside a string, or else the end. */
function nextBracket(text: string, from: number): number {
  for (let at = from; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code >= OPEN_BRACKET && (opens(code) || code === CLOSE_BRACE || code === CLOSE_BRACKET)) return at;
  }
  return text.length;
}

function opens(code: number): boolean {
  return code === OPEN_BRACE || code === OPEN_BRACKET;
}

function faultIn(text: string, start: number): Damage {
  return firstFault(text, start) ?? { offset: start, cause: 'what starts here is not valid JSON' };
}

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function strayText(offset: number, between: string): Damage {
  const stray = between.search(/[^\s,]/);
  if (stray < 0) return { offset, cause: 'a comma is missing or left over' };
  return { offset: offset + stray, cause: 'there is text between the objects of the list that is not JSON' };
}

function lastLineStart(text: string): number {
  const trimmed = text.trimEnd();
  const start = trimmed.lastIndexOf('\n') + 1;
  // In JSON that is all on one line, only the last token can be the cut.
  return Math.max(start, trimmed.lastIndexOf(',') - 1);
}

/** `JSON.parse` does not always say where it failed. */
function firstFault(text: string, start: number): Damage | undefined {
  const sample = text.slice(start, start + MAX_DIAGNOSED_LENGTH);
  let fault: Damage | undefined;
  try {
    visit(
      sample,
      {
        onError(code, offset, length) {
          const isEndOfSample = sample.length === MAX_DIAGNOSED_LENGTH && offset + length >= sample.length;
          const cause = CAUSES[printParseErrorCode(code)] ?? 'there is text that is not JSON';
          if (!isEndOfSample) fault = { offset: start + offset, cause };
          throw new Error(cause);
        },
      },
      { disallowComments: true },
    );
  } catch {
    // Throwing is the only way to stop the visitor at the first fault.
  }
  return fault;
}
