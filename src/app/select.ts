import { UserError } from '../engine/errors.ts';
import type { ResourceReport, ScanReport } from '../engine/report.ts';
import { idKey } from '../engine/resource.ts';
import { summarize } from '../engine/summary.ts';
import { listed } from '../engine/text.ts';

/** What to show and act on. Verdicts still use all evidence. */
export interface Narrowing {
  subnet?: string;
  namespace?: string;
}

export function narrow(report: ScanReport, { subnet, namespace }: Narrowing): ScanReport {
  if (subnet === undefined && namespace === undefined) return report;
  const resources = report.resources.filter(
    (resource) =>
      (namespace === undefined || resource.namespace === namespace) &&
      (subnet === undefined || resource.holds.some((hold) => idKey(hold.subnet) === idKey(subnet))),
  );
  const subnets = [...new Set(report.resources.flatMap((resource) => resource.holds.map((hold) => hold.subnet)))];
  const misspelt = subnet !== undefined && !subnets.map(idKey).includes(idKey(subnet));
  const notice = `Nothing that was scanned is in a subnet named "${subnet ?? ''}". The subnets seen: ${listed(subnets, 10) || 'none'}.`;
  return {
    ...report,
    resources,
    summary: summarize(resources),
    notices: [...report.notices, ...(misspelt ? [notice] : [])],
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
  const gap = report.sources.find((source) => source.error !== undefined);
  if (!gap) return new UserError('input', `Nothing is named "${nameOrId}".`, 'See the names with: flotsam scan --all');
  const message = `"${nameOrId}" was not found, but ${gap.name} could not be read. ${gap.error ?? ''}`;
  return new UserError('unavailable', message, gap.fix ?? '');
}
