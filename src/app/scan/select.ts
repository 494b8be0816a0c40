import { UserError } from '../../common/errors.ts';
import { idKey, placedName } from '../../common/ids.ts';
import { nextStep, withOptions } from '../../common/next-step.ts';
import { capitalised, listed } from '../../common/text.ts';
import { alsoNotExamined } from '../../engine/scan/coverage.ts';
import { isUnread, type ResourceReport, type ScanReport } from '../../engine/scan/report.ts';
import { isReleasedKind } from '../../engine/sweep/released-kinds.ts';
import { withResources } from '../../report/documents.ts';
import type { Connection } from '../connect/connection.ts';
import { unknownNamespace } from './names.ts';
import type { Narrowing, Scanned } from './scanner.ts';
import { meansSubnet, selectingSubnets } from './subnet-members.ts';
import { findSubnet } from './subnet-name.ts';

const OUTSIDE = 'whatever is outside';

export async function narrow(
  scanned: Scanned,
  connection: Connection,
  { subnet: given, namespace }: Narrowing,
  signal?: AbortSignal,
): Promise<Scanned> {
  if (given === undefined && namespace === undefined) return scanned;
  const { report, scan } = scanned;
  const { subnet, unknown } = given === undefined ? {} : await findSubnet(given, scanned, connection, signal);
  const resources = report.resources.filter(
    (resource) =>
      (namespace === undefined || resource.namespace === namespace || resource.otherNamespaces?.includes(namespace)) &&
      (subnet === undefined || selectingSubnets(resource, scan).some((id) => meansSubnet(subnet, id))),
  );
  const unknownNames = [unknown, await unknownNamespace(scanned, connection, namespace, signal)].filter(
    (name) => name !== undefined,
  );
  const within = [namespace !== undefined && `namespace ${namespace}`, given !== undefined && `subnet ${given}`];
  const outside = `${OUTSIDE} ${within.filter(Boolean).join(' or ')}`;
  const narrowed = alsoNotExamined(withResources(report, resources), [
    { type: 'left-out', what: outside, why: 'It was not asked for.' },
  ]);
  return {
    ...scanned,
    report: { ...narrowed, notices: [...report.notices, ...unknownNames.map(({ notice }) => notice)] },
    narrowed: { by: { subnet, namespace }, wholeReport: report, unknownNames },
  };
}

/** Every resource with this id, name, `namespace/name` or `zone/name`. A NIC, its VM and its lease can share a name. */
export function matchResources(report: ScanReport, nameOrId: string): ResourceReport[] {
  const key = idKey(nameOrId);
  const matches = report.resources.filter(({ id, name, namespace }) =>
    [id, name, `${namespace ?? ''}/${name}`, placedName({ id, name })].some((spelling) => idKey(spelling) === key),
  );
  // A svcneg and its NEGs share a name too, and are one thing to delete.
  return matches.filter(({ partOf }) => !matches.some(({ id }) => id === partOf?.id));
}

/** Those, and every resource that a policy knows by this name, such as the machine of a Node. */
export function matchToProtect({ report, scan: { judgements } }: Scanned, nameOrId: string): ResourceReport[] {
  const isKnownAs = ({ id, partOf }: ResourceReport): boolean => {
    const judgement = partOf ? undefined : judgements.get(idKey(id));
    const names = [
      ...(judgement?.resource.otherNames ?? []),
      ...(judgement?.protectedWith ?? []).map(({ name }) => name),
    ];
    return names.some((name) => name !== undefined && idKey(name) === idKey(nameOrId));
  };
  return [...new Set([...matchResources(report, nameOrId), ...report.resources.filter(isKnownAs)])];
}

/** The one resource that a name or id means. `kinds` are those that the user named. */
export function findResource(report: ScanReport, nameOrId: string, kinds: readonly string[] = []): ResourceReport {
  const matches = meantOf(matchResources(report, nameOrId), kinds);
  const [only, another] = matches;
  if (!only) throw notFound(report, nameOrId);
  if (!another) return only;
  const lines = matches.map(({ kind, verdict, id }) => `\n  ${kind} (${verdict}) ${id}`).join('');
  throw new UserError(
    'input',
    `"${nameOrId}" names ${matches.length} resources:${lines}`,
    withOptions('Give the id, or the kind.', 'kind'),
  );
}

/** A name goes on meaning what it meant before a later kind came to share it, and a chain's name means its head. */
function meantOf(matches: readonly ResourceReport[], kinds: readonly string[]): ResourceReport[] {
  const asked = matches.filter(({ kind }) => isReleasedKind(kind) || kinds.includes(kind));
  const meant = asked.length > 0 || kinds.length > 0 ? asked : matches;
  const keys = new Set(meant.map(({ id }) => idKey(id)));
  return meant.filter(({ pending }) => !(pending?.isHoldersOwn && pending.heldBy.some((id) => keys.has(idKey(id)))));
}

export function notFound(report: ScanReport, nameOrId: string): UserError {
  const gap = report.sources.find(isUnread);
  const unjudged = report.coverage.notExamined.find(({ type }) => type === 'unjudged');
  if (!gap && unjudged) {
    const message = `"${nameOrId}" was not found, but ${unjudged.what} could not be judged. ${unjudged.why}`;
    return new UserError('unavailable', message, unjudged.fix ?? '');
  }
  if (!gap) {
    const { examined, notExamined } = report.coverage;
    const outside = notExamined.find(({ what }) => what.startsWith(OUTSIDE));
    const message =
      `Nothing is named "${nameOrId}" among the kinds examined (${examined.join(', ')}).` +
      (outside ? ` ${capitalised(outside.what)} was not looked at.` : '');
    return new UserError('input', message, nextStep('Check the name.', { type: 'list-resources' }));
  }
  const message = `"${nameOrId}" was not found, but ${gap.name} could not be read. ${gap.error ?? ''}`;
  return new UserError('unavailable', message, gap.fix ?? '');
}

/** Each of the resources with these ids, or an error. */
export function resourcesWithIds({ resources }: ScanReport, ids: readonly string[]): ResourceReport[] {
  const found = among(resources, ids);
  const keys = new Set(found.map(({ id }) => idKey(id)));
  const lost = ids.filter((id) => !keys.has(idKey(id)));
  if (lost.length > 0) throw new UserError('input', `The last scan did not find ${listed(lost)}.`, 'Scan again.');
  return found;
}

export function among(resources: readonly ResourceReport[], ids: readonly string[]): ResourceReport[] {
  const keys = new Set(ids.map(idKey));
  return resources.filter(({ id }) => keys.has(idKey(id)));
}
