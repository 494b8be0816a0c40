export type Path = readonly (string | number)[];

/** Where a value is written: at `path` within the text from `start` to `end`, which parses by itself. */
export interface Place {
  syntax: 'json' | 'yaml';
  start: number;
  end: number;
  path: Path;
}

export interface Placed<T = unknown> {
  value: T;
  place: Place;
}

export interface Damage {
  offset: number;
  /** To follow a colon. */
  cause: string;
}

/**
 * One JSON value or YAML document. The elements of its list are parsed one by one, so that a huge
 * list can be read in slices and each object keeps its place.
 */
export interface Section extends Placed {
  /** Taken out of `value`, which holds an empty list in their stead. */
  elements: Placed[];
  damage?: Damage;
}

/** Where they say that another page follows. */
export const PAGE_TOKENS = [
  'skip_token',
  'skipToken',
  '$skipToken',
  'nextLink',
  'nextPageToken',
  'NextToken',
  'NextMarker',
];

export function endOfLine(text: string, offset: number): number {
  const end = text.indexOf('\n', offset);
  return end < 0 ? text.length : end;
}

/** Counts from 1. */
export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}
