import { LIST_KEYS } from '../../common/list-keys.ts';
import { readJsonSection } from './json-section.ts';
import { listingsOf, type Listing } from './listing.ts';
import { absentTypeIn, isBoundary, isNoise, isToolError, proseOf, YAML_KEY, type Prose } from './noise.ts';
import { endOfLine, PAGE_TOKENS, type Damage } from './section.ts';
import type { Work } from './slices.ts';
import { readYamlSection } from './yaml-section.ts';

/** Everything that one text holds. */
export interface Dump {
  listings: Listing[];
  /** The first fault. What could be read around it is still in `listings`. */
  damage?: Damage;
  prose?: Prose & { offset: number };
  /** Types that kubectl said the server does not have. */
  absentTypes: string[];
  /** The errors that a tool printed among the data. */
  toolErrors: string[];
}

/** Not `[user@host ~]$`, nor `{{ a template }}`. */
const OPENS_JSON = /(?:\{\s*["}]|\[\s*[{[\]]|[{[]\s*$)/y;
const INSIDE_JSON = /^("[^"]*"\s*:|[}\]],?\s*$|,)/;
const OPENS_OBJECT = /^(- +)?["']?(apiVersion|kind)["']?:\s/;
const FLOW_ITEM = /^- +\{ *["']?\w+["']?:/;
/** Only the start of a line tells what it is, and minified JSON is all one line. */
const LINE_SAMPLE_LENGTH = 400;

/** Finds the JSON values and YAML documents in a text, whatever a terminal or a ticket has put around them. */
export function* readDump(text: string): Work<Dump> {
  const dump: Dump = { listings: [], absentTypes: [], toolErrors: [] };
  // Set when something other than a boundary ended the last YAML document, which may then not have been at its end.
  let interruption: number | undefined;
  let isAfterYaml = false;

  for (let at = 0; at < text.length; yield) {
    const end = endOfLine(text, at);
    const raw = text.slice(at, Math.min(end, at + LINE_SAMPLE_LENGTH));
    const line = raw.trim();
    const margin = raw.length - raw.trimStart().length;
    const isIndented = /^\uFEFF?\s/.test(raw.replace(/^\uFEFF/, ''));
    const syntax = dump.prose && isIndented ? undefined : syntaxAt(text, at + margin, line, isIndented);

    if (
      interruption !== undefined &&
      !OPENS_OBJECT.test(line) &&
      (syntax === 'yaml' || isInsideYaml(line, isIndented))
    ) {
      // The list before it then only seemed to be cut short.
      if (dump.damage?.offset === interruption - 1) dump.damage = undefined;
      dump.damage ??= { offset: interruption, cause: 'this line is not YAML, and stands in the middle of the data' };
    }
    if (syntax) {
      const from = syntax === 'json' ? at + margin : at + Number(raw.startsWith('\uFEFF'));
      const section = yield* (syntax === 'json' ? readJsonSection : readYamlSection)(text, from);
      for (const listing of listingsOf(section)) {
        dump.listings.push(listing);
        dump.damage ??= listing.damage;
      }
      at = section.place.end > at ? section.place.end : end + 1;
      [isAfterYaml, interruption] = [syntax === 'yaml', undefined];
      continue;
    }

    if (isBoundary(line)) interruption = undefined;
    else if (isAfterYaml) interruption = at;
    isAfterYaml = false;
    noteLine(dump, line, at);
    at = end + 1;
  }
  return dump;
}

function syntaxAt(text: string, offset: number, line: string, isIndented: boolean): 'json' | 'yaml' | undefined {
  if (line === '') return undefined;
  OPENS_JSON.lastIndex = offset;
  if (OPENS_JSON.test(text)) return 'json';
  if (OPENS_OBJECT.test(line)) return 'yaml';
  if (isIndented || isNoise(line)) return undefined;
  if (FLOW_ITEM.test(line)) return 'yaml';
  const key = YAML_KEY.exec(line.replace(/^- +/, ''))?.[1];
  // Prose and `kubectl describe` capitalise the word before a colon. Of the tools, only the AWS CLI does.
  return key !== undefined &&
    (/^[a-z$]/.test(key) || [...LIST_KEYS, ...PAGE_TOKENS].includes(key)) &&
    !line.startsWith('"')
    ? 'yaml'
    : undefined;
}

function isInsideYaml(line: string, isIndented: boolean): boolean {
  return isIndented && YAML_KEY.test(line.replace(/^- +/, ''));
}

function noteLine(dump: Dump, line: string, offset: number): void {
  const prose = dump.prose ? undefined : proseOf(line);
  if (prose) dump.prose = { ...prose, offset };
  const absent = absentTypeIn(line);
  if (absent) dump.absentTypes.push(absent);
  else if (isToolError(line)) dump.toolErrors.push(line);
  if (!dump.prose && INSIDE_JSON.test(line)) {
    dump.damage ??= { offset, cause: 'this is the inside of some JSON whose beginning is missing' };
  }
}
