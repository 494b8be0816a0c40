// Protect and its undoing: the only changes that Flotsam makes to a policy.

import { groupBy } from '../common/collections.ts';
import type { ConnectOptions } from '../common/connect-options.ts';
import { UserError } from '../common/errors.ts';
import { idKey, type ResourceRef } from '../common/ids.ts';
import { lastSegment } from '../common/text.ts';
import { isoTime, SECOND } from '../common/time.ts';
import { checkProtection, type PolicyEntry } from '../engine/model/policy.ts';
import { soleField, type Addition } from '../files/policy-edits.ts';
import { expiryOf } from '../files/policy-format.ts';
import type { PolicyFiles, PolicyStore } from '../files/policy-store.ts';
import type { ProtectionReport, ProtectionResult } from '../report/documents.ts';
import { policiesFor } from './connect/connect.ts';
import type { Host } from './connect/connection.ts';
import { parseDuration } from './connect/options.ts';
import type { Scanned } from './scan/scanner.ts';
import { matchToProtect, notFound } from './scan/select.ts';

export interface Terms {
  reason?: string;
  /** From `parseUntil`. */
  until?: string;
}

/** Adds the resources to the user's policy. Scan again to see it. */
export async function protect(
  policies: PolicyStore,
  resources: readonly ResourceRef[],
  terms: Terms = {},
): Promise<ProtectionReport> {
  const entries = resources.map(({ id }) => ({ id, reason: terms.reason, until: terms.until }));
  const additions = await policies.protect(entries, datedReason());
  const byId = new Map(resources.map((resource) => [idKey(resource.id), resource]));
  const results = additions.map((addition): ProtectionResult => {
    const { id, until } = addition;
    const { kind, name = id } = byId.get(idKey(id)) ?? {};
    return { kind, id, name, outcome: 'protected', reason: describeAddition(addition, terms), until };
  });
  return { version: 1, policy: policies.userPath, results };
}

/** The same, for a face that offers an undo. Returns the ids that had no entry before. */
export async function protectIds(policies: PolicyStore, ids: readonly string[]): Promise<string[]> {
  const additions = await policies.protect(
    ids.map((id) => ({ id })),
    datedReason(),
  );
  return additions.filter(({ change }) => change === 'added').map(({ id }) => id);
}

function datedReason(): string {
  return `protected on ${isoTime(Date.now()).slice(0, 10)}`;
}

function describeAddition({ change, until }: Addition, asked: Terms): string {
  const end = until === undefined ? 'with no end' : `until ${until}`;
  if (change === 'added') return `Added an entry ${end}.`;
  if (change === 'extended') return `Extended its entry, ${end}.`;
  return `It has an entry ${end} already.${until === asked.until ? '' : ' To shorten that, unprotect it first.'}`;
}

/**
 * Removes from the user's policy the entries for just these names or ids. A scan tells which ids a name means, and
 * what else protects them. Without one, as when the cluster is gone, the entries alone must tell.
 */
export function unprotect(
  policies: PolicyStore,
  names: readonly string[],
  scanned?: Scanned,
): Promise<ProtectionReport> {
  return removeEntries(policies, scanned, (entries) => names.flatMap((name) => subjectsOf(name, entries, scanned)));
}

/** The same for ids that need no looking up, of which there may be thousands. */
export function unprotectIds(
  policies: PolicyStore,
  ids: readonly string[],
  scanned: Scanned,
): Promise<ProtectionReport> {
  const seen = new Map(scanned.report.resources.map((resource) => [idKey(resource.id), resource]));
  return removeEntries(policies, scanned, (entries) => {
    const byId = groupBy(entries, (entry) => idKey(soleField(entry, 'id') ?? ''));
    return ids.map((id) => {
      const { kind, name = lastSegment(id) } = seen.get(idKey(id)) ?? {};
      return { kind, id, name, entries: byId.get(idKey(id)) ?? [] };
    });
  });
}

async function removeEntries(
  policies: PolicyStore,
  scanned: Scanned | undefined,
  subjectsAmong: (entries: readonly PolicyEntry[]) => Subject[],
): Promise<ProtectionReport> {
  const subjects = new Map<string, Subject>();
  await policies.remove((entries) => {
    subjects.clear();
    for (const subject of subjectsAmong(entries)) subjects.set(idKey(subject.id ?? subject.name), subject);
    return [...subjects.values()].flatMap((subject) => subject.entries);
  });

  const policy = await policies.load();
  const results = [...subjects].map(([key, { entries, ...subject }]): ProtectionResult => {
    const judgement = scanned?.scan.judgements.get(key);
    const holder = [judgement?.resource ?? [], judgement?.protectedWith ?? []]
      .flat()
      .map((resource) => checkProtection(resource, policy))
      .find(({ verdict }) => verdict !== undefined);
    const done = entries.length > 0 ? 'Removed its entry.' : 'Your policy has no entry for just this.';
    if (holder) return { ...subject, outcome: 'still-protected', reason: `${done} ${holder.found}` };
    return { ...subject, outcome: entries.length > 0 ? 'unprotected' : 'not-protected', reason: done };
  });
  return { version: 1, policy: policies.userPath, results };
}

type Subject = Pick<ProtectionResult, 'kind' | 'id' | 'name'> & { entries: PolicyEntry[] };

function subjectsOf(given: string, entries: readonly PolicyEntry[], scanned: Scanned | undefined): Subject[] {
  const same = (text: string | undefined, other: string): boolean => text !== undefined && idKey(text) === idKey(other);
  const withId = (id: string): PolicyEntry[] => entries.filter((entry) => same(soleField(entry, 'id'), id));
  // A `name` entry also covers alike, so only that very name removes it.
  const typed = [...withId(given), ...entries.filter((entry) => same(soleField(entry, 'name'), given))];

  const found = scanned ? matchToProtect(scanned, given) : [];
  if (found.length > 0)
    return found.map(({ kind, id, name }) => ({ kind, id, name, entries: [...typed, ...withId(id)] }));
  if (typed.length > 0) return [{ name: given, entries: typed }];

  const ids = new Set(entries.flatMap((entry) => soleField(entry, 'id') ?? []));
  const alike = [...ids].filter((id) => same(lastSegment(id), given));
  const [only, another] = alike;
  if (another !== undefined) {
    const lines = alike.map((id) => `\n  ${id}`).join('');
    throw new UserError('input', `"${given}" names ${alike.length} entries:${lines}`, 'Give the id.');
  }
  if (only !== undefined) return [{ id: only, name: given, entries: withId(only) }];
  if (scanned) throw notFound(scanned.report, given);
  throw new UserError('input', `Your policy has no entry for just "${given}".`, 'Give the id as the entry has it.');
}

/** A duration from now, or a date, as a policy writes it. */
export function parseUntil(option: string, text: string, now = Date.now()): string {
  if (/\d\s*M\b/.test(text)) {
    throw new UserError('input', `${option} ${text} could be minutes or months.`, 'Write it like 30m or 90d.');
  }
  const isDate = !Number.isNaN(expiryOf(text));
  const end = isDate ? expiryOf(text) : now + parseDuration(option, text);
  if (end <= now)
    throw new UserError('input', `${option} ${text} would protect nothing.`, 'Give a time to come, like 7d.');
  return isDate ? text : isoTime(Math.ceil(end / SECOND) * SECOND).replace('.000', '');
}

/** For when the target cannot be reached. An entry outlives its cluster, and must still be removable. */
export function unprotectWithoutTarget(
  options: ConnectOptions,
  host: Host,
  names: readonly string[],
): Promise<ProtectionReport> {
  return unprotect(policiesFor(options, host), names);
}

export function policyFilesWithoutTarget(host: Host): Promise<PolicyFiles> {
  return policiesFor({}, host).files();
}
