// What a policy's field can be taken to mean. Every plain reading counts, so one more can only add protection.

import picomatch from 'picomatch/posix';
import { lastSegment } from '../../common/text.ts';

export interface Pattern {
  /** What it accepts as it stands, folded. */
  literals: ReadonlySet<string>;
  wildcards: readonly Wildcard[];
}

export interface Wildcard {
  test: (text: string) => boolean;
  hasSlash: boolean;
  /** The last segment of all that it accepts, where that is fixed. */
  ending?: string;
}

/** What stands between the items of a list: `a, b`, `a; b`, `a | b`, or a line each. */
const SEPARATOR = /[,;|\n\u3001]/;
const SCHEME = /^[a-z]+:(\/\/|(?=[a-z-]+:))/;
/** One host goes by several domains. */
const HOST_NAME = /^[a-z][\w-]*(\.[\w-]+)+$/;
const GLOB_SYNTAX = /[*?[{|+\\]/;
const REGEX_SYNTAX = /^\^|\$$|[.\]][*+?{]|\\.|\(.*\|.*\)|^\(\?i\)|^\/[^/]+\/i?$/;
/** A group, of up to two levels, that is repeated. */
const REPEATED_GROUP = /(?<!\\)\((?:[^()]|\([^()]*\))*\)(?:[*+]|\{\d+,\d*\})/g;
/** picomatch refuses more. Only a list is ever so long, and its items are still read. */
const MAX_GLOB_LENGTH = 65_536;

/** Drops what the eye cannot tell apart or passes over: case, the kind of dash or space, quotes, invisible characters. */
export function fold(text: string): string {
  if (/^[\w./=:-]*$/.test(text)) return text.toLowerCase();
  return unformatted(text)
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/ ?([=:/]) ?/g, '$1')
    .trim();
}

function unformatted(text: string): string {
  return text
    .replace(/[\p{Default_Ignorable_Code_Point}\p{Quotation_Mark}`\u00b4\u2032\u2033]/gu, '')
    .normalize('NFKC')
    .replace(/[\p{Dash}\u2043]/gu, '-')
    .replaceAll('\u2217', '*');
}

/** The items of `a, b`. A comma inside brackets belongs to a glob or a regular expression. */
export function itemsOf(text: string): string[] {
  if (/[{([]/.test(text)) return [text];
  return text.split(',').flatMap((item) => item.trim() || []);
}

/** For a name, an id, a namespace and the like, none of which can hold a space. */
export function namePattern(typed: readonly string[]): Pattern {
  return patternOf(typed, (text) => {
    const words = text.split(SEPARATOR).flatMap((item) => item.split(/\s+/).map(fold));
    // A lone star beside other words is a bullet, or the end of the word before it.
    const items = [...words.filter((word) => /[^*?-]/.test(word)), fold(text).replaceAll(' ', '')];
    return items.flatMap((item) => [item, unbracketed(item)]).flatMap(addressReadings);
  });
}

/** For `key` or `key=value`, as the clouds' consoles and command lines and kubectl's selectors write them. */
export function tagPattern(typed: readonly string[]): Pattern {
  return patternOf(typed, (text) => {
    const selector = text
      .replace(/(?:\b(?:key|name)\s*[=:]\s*(?:tag:)?)([^,]+),\s*values?\s*[=:]/gi, '$1=')
      .replace(/\s+in\s*\(([^()]*)\)/gi, '=$1')
      .replace(/==|=>|->|=~/g, '=');
    const pairs = [selector, unbracketed(selector.trim())].flatMap(tagItems);
    // Azure allows no slash in a key, so controllers write an underscore there.
    return pairs.flatMap((pair) => [pair, pair.replace(/^tags?[:./]|[=:]$/g, ''), pair.replace(/^([^=/]*)\//, '$1_')]);
  });
}

/** `a=1, b=2`, `a=1 b=2`, and `a=1, 2`, whose second value has the first one's key. */
function tagItems(text: string): string[] {
  let key = '';
  const items = text.split(SEPARATOR).map(fold);
  return [
    fold(text),
    ...items.flatMap((item) => {
      const own = /^[^=]*=|^.*:/.exec(item)?.[0];
      key = own ?? key;
      const pair = own === undefined ? key + item : item;
      const value = pair.slice(key.length);
      const alternatives = value.split(/ or /).map((each) => key + each.replace(/^[[({]|[\])}]$/g, ''));
      return [item, pair, ...alternatives, ...item.split(/ (?:and |or )?(?=[^ =:]+[=:])/)];
    }),
  ];
}

/** A URL, a providerID or an ARN holds the name somewhere, and `lease/a` or `vnet/a` ends with it. */
function addressReadings(item: string): string[] {
  if (SCHEME.test(item)) {
    const parts = unescaped(item).split(/[/#?=&:]/);
    return [item, item.replace(SCHEME, ''), ...parts.filter((part) => /[^*]/.test(part))];
  }
  const path = item.replace(/(?<=.)[/.]$/, '');
  const segments = path.split('/');
  if (HOST_NAME.test(path)) return [item, path, path.replace(/\..*/, '')];
  if (segments.length === 1 || GLOB_SYNTAX.test(path)) return [item, path];
  if (segments.length === 2) return [item, path, lastSegment(path)];
  // What follows an id names a part of that resource, or a page about it.
  return [item, path, ...[-1, -2].map((end) => segments.slice(0, end).join('/')).filter(isPath)];
}

function isPath(text: string): boolean {
  return text.split('/').length > 2;
}

function unescaped(url: string): string {
  return url.replace(/%([2-7][\da-f])/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)).toLowerCase());
}

function unbracketed(text: string): string {
  return text.replace(/^[[({<]+|[\])}>]+$/g, '');
}

function patternOf(typed: readonly string[], readingsOf: (text: string) => string[]): Pattern {
  const readings = new Set<string>();
  const wildcards: Wildcard[] = [];
  for (const original of typed) {
    // A word processor makes one long dash of two hyphens.
    for (const text of new Set([original, original.replace(/[\u2013\u2014]/g, '--')].map(unformatted))) {
      for (const reading of [original.toLowerCase(), fold(text), ...readingsOf(text)]) readings.add(reading);
      for (const item of new Set([text, ...text.split(/,\s|[;\n]/), ...itemsOf(text)]))
        wildcards.push(...regularExpression(item.trim()));
    }
  }
  for (const reading of [...readings]) {
    // SQL's wildcard, and the start of a name that was cut short.
    if (!SCHEME.test(reading)) readings.add(reading.replace(/%|\.{3}|(?<=\w-)$/g, '*'));
    readings.add(reading.replace(/[()]/g, ''));
  }
  readings.delete('');
  for (const reading of readings) if (GLOB_SYNTAX.test(reading)) wildcards.push(glob(reading));
  return { literals: readings, wildcards };
}

/** Brackets are glob syntax, and also part of many a group's name and tag's value. */
function glob(pattern: string): Wildcard {
  const matchers = [...new Set([pattern, pattern.replace(/[()[\]|+]/g, '\\$&')])]
    .filter(({ length }) => length <= MAX_GLOB_LENGTH)
    // These are not paths: `*` must cross a slash, and `!` must not turn protection inside out.
    .map((each) => picomatch.makeRe(flatten(each), { dot: true, nonegate: true, noextglob: true }));
  return {
    test: (text) => matchers.some((matcher) => matcher.test(flatten(text))),
    hasSlash: pattern.includes('/'),
    ending: pattern.includes('|') ? undefined : /\/([\w.-]+)$/.exec(pattern)?.[1],
  };
}

function flatten(text: string): string {
  return text.includes('/') ? text.replaceAll('/', '\u2215') : text;
}

/** Searched for, as grep does. Nothing unless it has syntax that only a regular expression has. */
function regularExpression(text: string): Wildcard[] {
  if (!REGEX_SYNTAX.test(text)) return [];
  const source = text
    .replace(/^\(\?i\)|^\/([^/]+)\/i?$/g, '$1')
    .replace(/\s*(?:==?|=~)\s*\^?/, '=')
    .replace(/:\s+/, ':')
    // Repeats within repeats can take years to fail. Anything at all is the wider reading.
    .replace(REPEATED_GROUP, '.*')
    .replace(/^\*|(?<=[-=/])\*/g, '.*')
    .replace(/^(\.\*)+(?![?+])/, '');
  try {
    const expression = new RegExp(source, 'is');
    return [{ test: (value) => expression.test(value), hasSlash: text.slice(1, -2).includes('/') }];
  } catch {
    return [];
  }
}
