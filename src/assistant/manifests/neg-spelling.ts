import { readNegAnnotation } from '../../providers/gcp/neg/annotation.ts';
import { edited, type Edit } from '../problem.ts';

const TOKEN = /"(?:[^"\\]|\\.)*"|'[^'"\\]*'|[“”][^“”"\\]*[“”]|[\w.*-]+|\S/g;
const WORD = /^["'“”]?([\w.*-]+)["'“”]?$/;
/** A key that the controller would ignore is a mistake of its own, which quoting it would hide. */
const KNOWN_KEY = /^(ingress|exposed_ports|zones|name|\d+)$/i;

/**
 * The fewest edits that make a NEG annotation the JSON that was plainly meant: one with other quotes or none, a last
 * comma, a quoted boolean or no outer braces. Nothing if that would take a guess.
 */
export function respell(annotation: string): Edit[] | undefined {
  const tokens = [...annotation.matchAll(TOKEN)];
  const lacksBraces = tokens[0]?.[0] !== '{';
  const edits: Edit[] = [];
  for (const [at, { index, 0: token }] of tokens.entries()) {
    const [key, next] = [wordOf(tokens[at - 2]?.[0]), tokens[at + 1]?.[0]];
    if (next === ':' && !KNOWN_KEY.test(wordOf(token) ?? '')) return undefined;
    const opening = lacksBraces && at === 0 ? '{' : '';
    const closing = lacksBraces && next === undefined ? '}' : '';
    const text = opening + meant(token, key, next) + closing;
    if (text !== token) edits.push({ span: { start: index, end: index + token.length }, text });
  }
  const result = readNegAnnotation(edited(annotation, edits), []);
  const isReadable = result.valid || result.problems.every(({ cause }) => cause === 'missing-port');
  return isReadable && tokens.length > 0 ? edits : undefined;
}

/** `key` is the word two tokens back, which for a value is its key. */
function meant(token: string, key: string | undefined, next: string | undefined): string {
  if (token === ',' && (next === '}' || next === ']')) return '';
  const word = wordOf(token);
  if (word === undefined) return token;
  if (next === ':') return `"${word}"`;
  if (key?.toLowerCase() === 'ingress' && /^(true|false)$/i.test(word)) return word.toLowerCase();
  // As a name, a bare `null` could mean that there is none, and `NEG_NAME` is yet to be filled in.
  return /^(null|none|nil|undefined|true|false|\w*[A-Z_]\w*)$/.test(token) ? token : `"${word}"`;
}

function wordOf(token = ''): string | undefined {
  return WORD.exec(token)?.[1];
}
