import picomatch from 'picomatch/posix';
import type { Resource } from './resource.ts';
import { clear, objection, type Check } from './verdict.ts';

/** A tag, label or annotation with this key protects a resource, whatever its value. */
export const KEEP_MARK = 'flotsam-keep';

/** Protects whatever matches all of its fields. Each is a glob, compared without case. */
export interface PolicyEntry {
  id?: string;
  name?: string;
  kind?: string;
  namespace?: string;
  group?: string;
  subnet?: string;
  /** `key`, or `key=value`. */
  tag?: string;
  reason?: string;
}

export interface Protection {
  /** Where the entry is written, such as `.flotsam.yaml:4`. */
  origin: string;
  entry: PolicyEntry;
  covers(resource: Resource): boolean;
}

export interface Policy {
  protections: readonly Protection[];
  /** Dollars a month by SKU, in addition to the bundled prices. */
  prices: ReadonlyMap<string, number>;
}

const FIELDS = {
  id: (resource) => [resource.id],
  name: (resource) => [resource.name],
  kind: (resource) => [resource.kind],
  namespace: (resource) => (resource.namespace === undefined ? [] : [resource.namespace]),
  group: (resource) => (resource.group === undefined ? [] : [resource.group]),
  subnet: (resource) => (resource.holds ?? []).map((hold) => hold.subnet),
  tag: (resource) => Object.entries(resource.marks).flatMap(([key, value]) => [key, `${key}=${value}`]),
} satisfies Record<Exclude<keyof PolicyEntry, 'reason'>, (resource: Resource) => string[]>;

export function protectionOf(entry: PolicyEntry, origin: string): Protection {
  const tests = Object.entries(FIELDS).flatMap(([field, valuesOf]) => {
    const pattern = entry[field as keyof typeof FIELDS];
    if (pattern === undefined) return [];
    const matches = globMatcher(pattern);
    return [(resource: Resource) => valuesOf(resource).some(matches)];
  });
  return { origin, entry, covers: (resource) => tests.every((test) => test(resource)) };
}

export function checkProtection(resource: Resource, policy: Policy): Check {
  const check = 'Protection';
  const mark = Object.keys(resource.marks).find((key) => key.toLowerCase() === KEEP_MARK);
  if (mark) return { check, source: 'marks', ...objection('protected', `It is marked ${mark}.`) };

  const protection = policy.protections.find((candidate) => candidate.covers(resource));
  if (!protection) return { check, source: 'policy', ...clear(`No ${KEEP_MARK} mark or policy entry covers it.`) };
  const why = protection.entry.reason ? ` (${protection.entry.reason})` : '';
  return { check, source: 'policy', ...objection('protected', `The entry at ${protection.origin} protects it${why}.`) };
}

export function globMatcher(pattern: string): (value: string) => boolean {
  // These are not paths: `*` must cross a slash, and `!` must not turn protection inside out.
  const flatten = (text: string): string => text.toLowerCase().replaceAll('/', '\u2215');
  const literal = flatten(pattern);
  const glob = picomatch(literal, { dot: true, nonegate: true, noextglob: true });
  // A name may itself hold glob characters, such as the brackets of a resource group.
  return (value) => flatten(value) === literal || glob(flatten(value));
}
