import { alsoNotExamined } from '../../engine/scan/coverage.ts';
import { UserError } from '../../common/errors.ts';
import { isUnread, type ResourceReport, type ScanReport } from '../../engine/scan/report.ts';
import { idKey } from '../../engine/model/resource.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { summarize } from '../../engine/scan/summary.ts';
import { unknownSubnet } from './names.ts';

/** What to show and act on. Verdicts still use all evidence. */
export interface Narrowing {
  subnet?: string;
  namespace?: string;
}

export function narrow(report: ScanReport, { subnet, namespace }: Narrowing): ScanReport {
  if (subnet === undefined && namespace === undefined) return report;
  const resources = report.resources.filter(
    (resource) =>
      (namespace === undefined || resource.namespace === namespace || resource.otherNamespaces?.includes(namespace)) &&
      (subnet === undefined || resource.holds.some((hold) => idKey(hold.subnet) === idKey(subnet))),
  );
  const misspelt = unknownSubnet(report, subnet);
  const within = [namespace !== undefined && `namespace ${namespace}`, subnet !== undefined && `subnet ${subnet}`];
  const outside = `whatever is outside ${within.filter(Boolean).join(' or ')}`;
  return {
    ...alsoNotExamined(report, [{ type: 'left-out', what: outside, why: 'It was not asked for.' }]),
    resources,
    summary: summarize(resources),
    notices: [...report.notices, ...(misspelt ? [misspelt.notice] : [])],
  };
}

/** Every resource with this id, name or `namespace/name`. A NIC, its VM and its lease can share a name. */
export function matchResources(report: ScanReport, nameOrId: string): ResourceReport[] {
  const key = idKey(nameOrId);
  const matches = report.resources.filter(({ id, name, namespace }) =>
    [id, name, `${namespace ?? ''}/${name}`].some((spelling) => idKey(spelling) === key),
  );
  // A svcneg and its NEGs share a name too, and are one thing to delete.
  return matches.filter(({ partOf }) => !matches.some(({ id }) => id === partOf?.id));
}

/** Those, and every resource that a policy knows by this name, such as the machine of a Node. */
export function matchToProtect(report: ScanReport, { judgements }: Scan, nameOrId: string): ResourceReport[] {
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

/** The one resource that a name or id means. */
export function findResource(report: ScanReport, nameOrId: string): ResourceReport {
  const matches = matchResources(report, nameOrId);
  const [only, another] = matches;
  if (!only) throw notFound(report, nameOrId);
  if (!another) return only;
  const lines = matches.map(({ kind, verdict, id }) => `\n  ${kind} (${verdict}) ${id}`).join('');
  throw new UserError(
    'input',
    `"${nameOrId}" names ${matches.length} resources:${lines}`,
    'Add --kind, or give the id.',
  );
}

export function notFound(report: ScanReport, nameOrId: string): UserError {
  const gap = report.sources.find(isUnread);
  const unjudged = report.coverage.notExamined.find(({ type }) => type === 'unjudged');
  if (!gap && unjudged) {
    const message = `"${nameOrId}" was not found, but ${unjudged.what} could not be judged. ${unjudged.why}`;
    return new UserError('unavailable', message, unjudged.fix ?? '');
  }
  if (!gap) {
    const message = `Nothing is named "${nameOrId}" among the kinds examined (${report.coverage.examined.join(', ')}).`;
    return new UserError('input', message, 'See the names with: flotsam scan --all');
  }
  const message = `"${nameOrId}" was not found, but ${gap.name} could not be read. ${gap.error ?? ''}`;
  return new UserError('unavailable', message, gap.fix ?? '');
}
