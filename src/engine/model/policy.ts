import { groupBy } from '../../common/collections.ts';
import { fold, namePattern, tagPattern, type Pattern } from './policy-patterns.ts';
import { subnetIdsOf, type Resource } from './resource.ts';
import { lastSegment } from '../../common/text.ts';
import { clear, objection, type Check } from './verdict.ts';

/** A tag, label or annotation with this key protects a resource, whatever its value. */
export const KEEP_MARK = 'flotsam-keep';

export const FIELDS = ['id', 'name', 'tag', 'namespace', 'subnet', 'group', 'kind'] as const;
export type Field = (typeof FIELDS)[number];

/** Protects whatever matches all of its fields. A list matches when any of its items does. */
export interface PolicyEntry extends Partial<Record<Field, string | string[]>> {
  reason?: string;
  /** When it ends, as an ISO date or time. */
  until?: string;
}

export interface Protection {
  /** Where the entry is written, such as `.flotsam.yaml:4`. */
  origin: string;
  entry: PolicyEntry;
  covers(resource: Resource): boolean;
  /** Where it is known: all that it covers has a spelling of this field that ends in one of these segments. */
  lookup?: { field: Field; endings: string[] };
}

export interface Policy {
  protections: readonly Protection[];
  /** Entries whose time is up. They protect nothing, and every scan says so. */
  expired?: readonly Protection[];
  /** The paths of files that look meant as policies and are not in force. */
  ignored?: readonly string[];
  /** Dollars a month by SKU, in addition to the bundled prices. */
  prices: ReadonlyMap<string, number>;
}

export const NO_POLICY: Policy = { protections: [], prices: new Map() };

interface Spellings {
  own: string[];
  /** A wildcard reaches these only if it has a slash. Otherwise `*prod*` would cover a whole resource group. */
  aliases: string[];
}

type Optional = (string | undefined)[];

const SPELLINGS: Record<Field, (resource: Resource) => [own: Optional, aliases?: Optional]> = {
  id: (resource) => [[resource.id, resource.name], addressesOf(resource)],
  name: (resource) => [[resource.name, displayName(resource), ...(resource.otherNames ?? [])], addressesOf(resource)],
  tag: ({ marks }) => [
    Object.entries(marks).flatMap(([key, value]) => [key, `${key}=${value}`, `${key}:${value}`]),
    Object.entries(marks).flatMap(([key, value]) => [value, `${key} ${value}`]),
  ],
  namespace: (resource) => [namespacesOf(resource)],
  subnet: (resource) => {
    const ids = subnetIdsOf(resource);
    return [[...ids.map(lastSegment), ...(resource.subnetAliases ?? [])], ids.filter((id) => id.includes('/'))];
  },
  // A zone is named after its region, and so is a node resource group.
  group: ({ group, billing }) => [
    [group],
    [group?.replace(/(?<=\d)-?[a-z]$/, ''), group?.split('_').at(-1), billing?.region],
  ],
  kind: ({ kind }) => [[kind]],
};

function namespacesOf({ namespace, otherNamespaces = [] }: Resource): Optional {
  return [namespace, ...otherNamespaces];
}

/** What a console lists a resource as, where its own name is a number. */
function displayName({ marks }: Resource): string | undefined {
  return marks.Name ?? marks.name;
}

function addressesOf(resource: Resource): Optional {
  const { id, name, uid, group, otherNames = [] } = resource;
  const segments = id.split('/');
  return [
    uid,
    displayName(resource),
    ...otherNames,
    `/${id}`,
    ...segments.map((_, start) => segments.slice(start).join('/')),
    ...[...namespacesOf(resource), group].map((scope) => scope && `${scope}/${name}`),
  ];
}

/** A resource is held against many entries in a row, so the last one's spellings are kept. */
let spelt: { resource?: Resource; byField: Partial<Record<Field, Spellings>> } = { byField: {} };

function spellingsOf(resource: Resource, field: Field): Spellings {
  if (spelt.resource !== resource) spelt = { resource, byField: {} };
  const known = spelt.byField[field];
  if (known) return known;
  const [own, aliases = []] = SPELLINGS[field](resource);
  const folded = (texts: Optional): string[] => [
    ...new Set(texts.flatMap((text) => (text ? [fold(text), text.toLowerCase()] : []))),
  ];
  return (spelt.byField[field] = { own: folded(own), aliases: folded(aliases) });
}

function matches({ literals, wildcards }: Pattern, { own, aliases }: Spellings): boolean {
  return (
    own.some((text) => literals.has(text)) ||
    aliases.some((text) => literals.has(text)) ||
    wildcards.some(({ test, hasSlash }) => own.some(test) || (hasSlash && aliases.some(test)))
  );
}

function patternOf(field: Field, value: string | string[]): Pattern {
  const typed = [value].flat();
  if (field === 'tag') return tagPattern(typed);
  // A subnet or a group is often pasted as its whole id.
  const isScope = field === 'subnet' || field === 'group';
  return namePattern(isScope ? typed.flatMap((text) => [text, lastSegment(text.replace(/\/$/, ''))]) : typed);
}

export function protectionOf(entry: PolicyEntry, origin: string): Protection {
  const patterns = FIELDS.flatMap((field) => {
    const value = entry[field];
    return value === undefined ? [] : [{ field, pattern: patternOf(field, value) }];
  });
  const fixed = patterns.find(({ pattern }) => pattern.wildcards.every(({ ending }) => ending !== undefined));
  return {
    origin,
    entry,
    covers: (resource) => patterns.every(({ field, pattern }) => matches(pattern, spellingsOf(resource, field))),
    lookup: fixed && {
      field: fixed.field,
      endings: [...fixed.pattern.literals, ...fixed.pattern.wildcards.flatMap(({ ending }) => ending ?? [])].map(
        lastSegment,
      ),
    },
  };
}

/** Protects just these resources. An id is taken as it stands, never as a pattern. */
export function protectionOfIds(ids: readonly string[], origin: string): Protection {
  const keys = new Set(ids.map((id) => id.toLowerCase()));
  return {
    origin,
    entry: {},
    covers: ({ id }) => keys.has(id.toLowerCase()),
    lookup: { field: 'id', endings: [...keys].map(lastSegment) },
  };
}

export function withProtections(policy: Policy, more: readonly Protection[] = []): Policy {
  return more.length > 0 ? { ...policy, protections: [...policy.protections, ...more] } : policy;
}

/** Whether the `kind` of an entry lets it cover resources of this kind. */
export function kindMatcher(typed: string | string[]): (kind: string) => boolean {
  const pattern = patternOf('kind', typed);
  return (kind) => matches(pattern, { own: [kind], aliases: [] });
}

const finders = new WeakMap<readonly Protection[], (resource: Resource) => Protection[]>();

/** The entries that cover a resource, in the order they were written. */
export function protectionsCovering(resource: Resource, protections: readonly Protection[]): Protection[] {
  if (protections.length === 0) return [];
  let find = finders.get(protections);
  if (!find) finders.set(protections, (find = finderOf(protections)));
  return find(resource);
}

/** Protect writes an entry for each id, so there can be thousands. Those are looked up, and only the rest tried in turn. */
function finderOf(protections: readonly Protection[]): (resource: Resource) => Protection[] {
  const position = new Map(protections.map((protection, index) => [protection, index]));
  const rest = protections.filter(({ lookup }) => !lookup);
  const indexes = FIELDS.map((field) => ({
    field,
    byEnding: groupBy(protections, ({ lookup }) => (lookup?.field === field ? lookup.endings.map(slashed) : undefined)),
  })).filter(({ byEnding }) => byEnding.size > 0);

  return (resource) => {
    const candidates = indexes.flatMap(({ field, byEnding }) => {
      const { own, aliases } = spellingsOf(resource, field);
      const endings = new Set([...own, ...aliases].map(lastSegment));
      return [...endings].flatMap((ending) => byEnding.get(slashed(ending)) ?? []);
    });
    return [...new Set(candidates), ...rest]
      .filter((protection) => protection.covers(resource))
      .sort((left, right) => (position.get(left) ?? 0) - (position.get(right) ?? 0));
  };
}

/** `groupBy` drops an empty key, which is the last segment of a value that ends in a slash. */
function slashed(ending: string): string {
  return `/${ending}`;
}

export function keepMarkOf({ marks }: Pick<Resource, 'marks'>): string | undefined {
  return Object.keys(marks).find((key) => fold(key) === KEEP_MARK);
}

export function checkProtection(resource: Resource, policy: Policy): Check {
  const check = 'Protection';
  const mark = keepMarkOf(resource);
  if (mark) return { check, source: 'marks', ...objection('protected', `It is marked ${mark}.`) };

  const [protection] = protectionsCovering(resource, policy.protections);
  if (!protection) return { check, source: 'policy', ...clear(`No ${KEEP_MARK} mark or policy entry covers it.`) };
  const { reason, until } = protection.entry;
  const found = `The entry at ${protection.origin} protects it${until ? ` until ${until}` : ''}${reason ? ` (${reason})` : ''}.`;
  return { check, source: 'policy', ...objection('protected', found) };
}

/** An entry's fields as they were typed: `name: a, kind: azure-vm`. */
export function quoteEntry(entry: PolicyEntry): string {
  return Object.entries(entry)
    .filter(([key]) => FIELDS.some((field) => field === key))
    .map(([key, value]) => `${key}: ${Array.isArray(value) ? `[${value.join(', ')}]` : String(value).trim()}`)
    .join(', ');
}
