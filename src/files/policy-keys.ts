import { isOneEditFrom } from '../common/text.ts';

/** What other tools call the same thing. */
const SYNONYMS: Readonly<Record<string, RegExp | undefined>> = {
  protect: /^(keep|exclude|ignore|skip|rules|entries)/,
  tag: /^(label|annotation)/,
  namespace: /^ns$/,
  group: /^(resource.?group|rg$|zone|region)/,
  kind: /^type/,
  reason: /^(comment|description|note|why)/,
  until: /^(expir|ttl$|end)/,
};

/** The one of `known` that a word was most likely meant as. */
export function meantAs(word: string, known: readonly string[]): string | undefined {
  const typed = word.toLowerCase();
  const longestFirst = known.toSorted((left, right) => right.length - left.length);
  return (
    known.find((each) => each === typed) ??
    known.find((each) => isOneEditFrom(typed, each)) ??
    longestFirst.find((each) => typed.startsWith(each) || SYNONYMS[each]?.test(typed))
  );
}

/** `known` are the keys that may stand there, and `elsewhere` those of the other level. */
export function describeUnknownKey(
  key: string,
  known: readonly string[],
  elsewhere: { keys: readonly string[]; place: string },
): { message: string; meant?: string } {
  const [beforeColon = ''] = key.split(':');
  if (key.includes(':') && known.includes(beforeColon)) return { message: `Put a space after "${beforeColon}:"` };
  if (elsewhere.keys.includes(key)) return { message: `"${key}" belongs ${elsewhere.place}` };
  const meant = meantAs(key, known);
  const advice = meant ? `Write "${meant}"` : `The keys here are ${known.join(', ')}`;
  return { message: `There is no key "${key}". ${advice}`, meant };
}
