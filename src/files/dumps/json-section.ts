import { printParseErrorCode, visit } from 'jsonc-parser';
import { MAX_DEPTH } from './limits.ts';
import { LIST_KEYS, type Damage, type Placed, type Section } from './section.ts';
import type { Work } from './slices.ts';

const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];

/** Enough of a damaged value to find its first fault in. */
const MAX_DIAGNOSED_LENGTH = 4 * 1024 * 1024;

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
  // The text without the elements of its list, which are parsed as they are passed.
  let outline = '';
  let copiedTo = start;
  let elementStart = -1;
  let listDepth = text.charCodeAt(start) === OPEN_BRACKET ? 1 : 0;
  let hasList = listDepth > 0;
  let [depth, keyStart, keyEnd] = [0, 0, 0];
  const section = (end: number, value: unknown, damage?: Damage): Section => {
    return { value, elements, damage, place: { syntax: 'json', start, end, path: [] } };
  };
  const damaged = (from: number): Section => {
    const cutShort = { offset: text.trimEnd().length, cause: 'it ends in the middle of the JSON, so it was cut short' };
    const fault = firstFault(text, from);
    return section(text.length, undefined, fault && fault.offset < lastLineStart(text) ? fault : cutShort);
  };

  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      keyStart = at + 1;
      at = keyEnd = endOfString(text, at);
    } else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
      if (listDepth > 0 && depth === listDepth) {
        const between = text.slice(copiedTo, at);
        if (elements.length === 0) outline += between;
        else if (between.trim() !== ',') return section(text.length, undefined, strayText(copiedTo, between));
        elementStart = at;
      } else if (!hasList && depth === 1 && code === OPEN_BRACKET && LIST_KEYS.includes(text.slice(keyStart, keyEnd))) {
        [hasList, listDepth] = [true, 2];
      }
      if (++depth > MAX_DEPTH) {
        return section(text.length, undefined, { offset: at, cause: `it nests deeper than ${MAX_DEPTH} levels` });
      }
    } else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) {
      depth--;
      if (depth < listDepth) listDepth = 0;
      if (depth === 0) {
        const value = parse(outline + text.slice(copiedTo, at + 1));
        if (value !== undefined) return section(at + 1, value);
        return section(
          at + 1,
          undefined,
          firstFault(text, start) ?? { offset: copiedTo, cause: 'it is not valid JSON' },
        );
      }
      if (depth === listDepth) {
        const value = parse(text.slice(elementStart, at + 1));
        if (value === undefined) return section(text.length, undefined, damaged(elementStart).damage);
        elements.push({ value, place: { syntax: 'json', start: elementStart, end: at + 1, path: [] } });
        copiedTo = at + 1;
        yield;
      }
    }
  }
  return damaged(listDepth > 0 && depth > listDepth ? elementStart : start);
}

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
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
