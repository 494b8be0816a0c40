import type { Span } from '../problem.ts';
import type { Directory, Known } from './directory.ts';

/** Longer than any id, and short enough that a file of one line costs nothing. */
const REACH = 600;
const WORD = /[\p{L}\p{N}_.()/-]+/gu;
/** A cloud's full id. One that the scan lacks is another resource, whatever its last part is called. */
const FULL_ID = /(^|\/)(subscriptions|projects)\/[^/]+\/(resourcegroups|zones|regions|global)\//i;
const MAX_PARTS = 24;

export interface Mention {
  span: Span;
  /** The objects that it names. */
  named: Known[];
  /** For the name of a NodeClaim or a Node, the resources that were made for it. */
  madeFor: Known[];
}

/** The longest name or id around an offset that the scan knows. */
export function mentionAt(text: string, offset: number, directory: Directory): Mention | undefined {
  const from = Math.max(0, offset - REACH);
  const word = [...text.slice(from, offset + REACH).matchAll(WORD)].find(
    ({ index, 0: found }) => from + index <= offset && offset <= from + index + found.length,
  );
  if (!word) return undefined;
  const isFullId = FULL_ID.test(word[0]);
  for (const span of spansWithin(word[0], from + word.index, offset)) {
    const spelling = text.slice(span.start, span.end);
    const named = [...directory.withId(spelling), ...(isFullId ? [] : directory.named(spelling))];
    const madeFor = isFullId ? [] : directory.madeFor(spelling);
    if (named.length + madeFor.length > 0) return { span, named: [...new Set(named)], madeFor };
  }
  return undefined;
}

/** Every stretch between slashes, brackets and a sentence's full stop that holds the offset, longest first. */
function spansWithin(word: string, start: number, offset: number): Span[] {
  const breaks = [...word.matchAll(/[/()]|\.+(?=\)*$)/g)].slice(-MAX_PARTS);
  // An Azure id begins with its slash.
  const starts = [0, ...breaks.flatMap(({ index }) => [index, index + 1])].map((index) => start + index);
  const ends = [...breaks.map(({ index }) => index), word.length].map((index) => start + index);
  return starts
    .filter((each) => each <= offset)
    .flatMap((each) => ends.filter((end) => end >= offset && end > each).map((end) => ({ start: each, end })))
    .sort((left, right) => right.end - right.start - (left.end - left.start));
}
