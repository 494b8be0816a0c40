import yaml from 'js-yaml';
import { LIST_KEYS } from '../../common/list-keys.ts';
import { formatNumber } from '../../common/text.ts';
import { MAX_ALIASED_VALUES, MAX_DEPTH } from './limits.ts';
import { isNoise, YAML_KEY } from './noise.ts';
import { endOfLine, type Damage, type Placed, type Section } from './section.ts';
import type { Work } from './slices.ts';

const [SPACE, TAB, HASH, RETURN] = [0x20, 0x09, 0x23, 0x0d];

// js-yaml is ten times as fast as `yaml`, which is kept for where positions are needed. Times must stay text.
const OPTIONS = {
  schema: yaml.CORE_SCHEMA.extend({
    implicit: [new yaml.Type('tag:yaml.org,2002:merge', { kind: 'scalar', resolve: (text) => text === '<<' })],
  }),
  maxDepth: MAX_DEPTH,
};

/** A value that was redacted with stars, which YAML would take for an alias. */
const STARS = /(?<=[:-] )\*{2,}/g;
const DASH = /^-(\s|$)/;
const OPENS_LIST = new RegExp(`^(${LIST_KEYS.join('|')}):\\s*(#.*)?$`);

interface Outline {
  end: number;
  /** Where each element of the list starts, and then where the last one ends. */
  bounds: number[];
}

/** Reads the document whose first line starts at `start`. */
export function* readYamlSection(text: string, start: number): Work<Section> {
  const { end, bounds } = outline(text, start);
  const place = { syntax: 'yaml', start, end, path: [] } as const;
  const whole = (): Section => ({ ...parse(text, start, end), place, elements: [] });
  const [listStart] = bounds;
  if (listStart === undefined) return whole();

  const elements: Placed[] = [];

  let damage: Damage | undefined;
  for (let index = 1; index < bounds.length; index++) {
    const [from = end, to = end] = [bounds[index - 1], bounds[index]];
    const element = parse(text, from, to);
    // An alias may name an anchor in another element.
    if (element.damage?.cause.startsWith('unidentified alias')) return whole();
    damage ??= element.damage;
    if (Array.isArray(element.value)) {
      elements.push({ value: element.value[0], place: { syntax: 'yaml', start: from, end: to, path: [0] } });
    }
    yield;
  }

  const listEnd = bounds.at(-1) ?? end;
  const indent = ' '.repeat(indentAt(text, listStart) + 1);
  const around = `${text.slice(start, listStart)}${indent}[]\n${text.slice(listEnd, end)}`;
  const envelope = parse(around, 0, around.length);
  return envelope.damage ? whole() : { value: envelope.value, place, elements, damage };
}

/** Finds the end of the document, and the elements of its list, by indentation alone. */
function outline(text: string, start: number): Outline {
  const margin = indentAt(text, start);
  const bounds: number[] = [];
  let firstKey: string | undefined;
  let list: 'unopened' | 'opening' | 'open' | 'closed' = 'opening';
  let listIndent = margin;
  let isSequence = false;

  let at = start;
  for (; at < text.length; at = endOfLine(text, at) + 1) {
    const indent = indentAt(text, at);
    if (indent > (list === 'open' ? listIndent : margin) && list !== 'opening') continue;
    const line = text.slice(at + indent, endOfLine(text, at));
    const first = line.charCodeAt(0);
    if (line === '' || first === RETURN || first === TAB || first === HASH) continue;
    if (indent < margin) break;

    if (DASH.test(line) && (list === 'opening' || (list === 'open' && indent === listIndent))) {
      isSequence ||= at === start;
      [list, listIndent] = ['open', indent];
      bounds.push(at);
      continue;
    }
    if (list === 'opening') list = 'unopened';
    if (indent > margin || DASH.test(line)) continue;

    const key = isNoise(line) ? undefined : YAML_KEY.exec(line)?.[1];
    // The first key again is the start of a document that was appended with `>>`.
    if (key === undefined || key === firstKey || (isSequence && key !== 'kind')) break;
    firstKey ??= key;
    if (list === 'open') {
      list = 'closed';
      bounds.push(at);
    }
    if (list === 'unopened' && OPENS_LIST.test(line.trimEnd())) list = 'opening';
  }
  const end = Math.min(at, text.length);
  return { end, bounds: list === 'open' ? [...bounds, end] : bounds };
}

function indentAt(text: string, lineStart: number): number {
  let at = lineStart;
  while (text.charCodeAt(at) === SPACE) at++;
  return at - lineStart;
}

function parse(text: string, start: number, end: number): { value: unknown; damage?: Damage } {
  const written = text.slice(start, end);
  const source = written.includes('**') ? written.replace(STARS, (stars) => '•'.repeat(stars.length)) : written;
  try {
    const mayAlias = source.includes('*') && source.includes('&');
    const value = yaml.load(source, OPTIONS);
    if (!mayAlias || fitsIn(value, source.length + MAX_ALIASED_VALUES)) return { value };
    const cause = `its YAML aliases stand for more than ${formatNumber(MAX_ALIASED_VALUES)} values, or for themselves`;
    return { value: undefined, damage: { offset: start + source.indexOf('*'), cause } };
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    const { reason, mark } = error as { reason: string; mark?: { position: number } };
    const offset = Math.min(start + (mark?.position ?? 0), end - 1);
    return { value: undefined, damage: { offset, cause: causeOf(reason, !text.includes('\n', offset)) } };
  }
}

/** Every tool ends its output with a line break. */
function causeOf(reason: string, isInUnendedLine: boolean): string {
  if (reason.includes('maxDepth')) return `it nests deeper than ${MAX_DEPTH} levels`;
  if (reason === 'duplicated mapping key') return 'a key comes twice, as when pasting strips the indentation';
  return isInUnendedLine ? 'it ends in the middle of the YAML, so it was cut short' : reason;
}

/** Aliases share their value when parsed, and cost their full size only to whatever walks it later. */
function fitsIn(root: unknown, values: number): boolean {
  let left = values;
  const fits = (value: unknown, depth: number): boolean => {
    if (--left < 0 || depth > MAX_DEPTH) return false;
    return typeof value !== 'object' || value === null || Object.values(value).every((each) => fits(each, depth + 1));
  };
  return fits(root, 0);
}
