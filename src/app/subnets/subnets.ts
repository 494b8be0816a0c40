import { UserError } from '../../common/errors.ts';
import { idKey } from '../../common/ids.ts';
import { nextStep } from '../../common/next-step.ts';
import { compareText, listed } from '../../common/text.ts';
import { isoTime } from '../../common/time.ts';
import type { Gap } from '../../engine/model/source.ts';
import type { SubnetUsage } from '../../engine/model/subnet.ts';
import { isGap } from '../../engine/scan/coverage.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { SubnetReport, SubnetsReport } from '../../report/subnet-documents.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';
import { meansSubnet } from '../scan/subnet-members.ts';
import { fatesOf } from './fates.ts';
import { reportSubnet } from './room.ts';

const MOST_NAMES_SHOWN = 10;
const CHECK_ACCESS = nextStep('Mend what the scan could not read or judge.', { type: 'doctor' });
const RETIRED = 'The cluster is retired, so what it left needs review: a teardown frees it, and no sweep does.';

export const FILES_HAVE_NO_SUBNETS: Gap = {
  error: 'Files do not say how full a subnet is. A scan of them shows the addresses that orphans hold.',
  fix: nextStep('Connect to the cluster itself.', { type: 'unset-options', names: ['from'] }),
};

/** What the cloud said of its subnets, and when. */
export interface SubnetReading {
  usages: readonly SubnetUsage[];
  at: number;
}

export async function subnetsOf(scanner: Scanner, scanned: Scanned, signal?: AbortSignal): Promise<SubnetsReport> {
  return reportSubnets(scanner, scanned, await readSubnets(scanner, scanned, signal));
}

export async function readSubnets(
  { connection }: Scanner,
  { scan }: Scanned,
  signal?: AbortSignal,
): Promise<SubnetReading> {
  const usages = (await connection.live?.cloud?.readSubnets(scan, signal)) ?? [];
  signal?.throwIfAborted();
  return { usages, at: connection.clock.now() };
}

/** Tells the holders apart by the scan's verdicts. */
export function reportSubnets(scanner: Scanner, scanned: Scanned, { usages, at }: SubnetReading): SubnetsReport {
  const { target } = scanner.connection;
  const report = scanned.narrowed?.wholeReport ?? scanned.report;
  const isRetired = target.retiredCluster !== undefined;
  const judged = { fates: fatesOf(report), blindSpot: blindSpotOf(report, scanner) };
  const subnets = usages
    .map((usage) => reportSubnet(isRetired ? withoutNodes(usage) : usage, judged, usages))
    .sort((left, right) => fullness(right) - fullness(left) || compareText(left.name, right.name));
  return {
    version: 1,
    complete: report.complete && subnets.every(isWhole),
    readAt: isoTime(at),
    target,
    subnets,
    whyNone: subnets.length === 0 ? whyNone(report, scanner) : undefined,
    sources: report.sources,
    coverage: report.coverage,
    notices: isRetired ? [...report.notices, RETIRED] : report.notices,
  };
}

/** Only the subnets with this name, Name tag or id. Throws if there is none, or a typo would pass for an answer. */
export function onlySubnet(report: SubnetsReport, wanted: string, isScanComplete: boolean): SubnetsReport {
  if (report.subnets.length === 0) return report;
  const subnets = report.subnets.filter(
    ({ id, name, alias = '' }) =>
      meansSubnet(wanted, id) || [name, alias].some((each) => idKey(each) === idKey(wanted)),
  );
  if (subnets.length > 0) return { ...report, subnets, complete: isScanComplete && subnets.every(isWhole) };
  const names = [...new Set(report.subnets.map(({ name, alias }) => alias ?? name))].sort();
  const message = `No subnet named "${wanted}" was found. Those found: ${listed(names, MOST_NAMES_SHOWN)}.`;
  if (report.complete) throw new UserError('input', message, 'Check the name.');
  throw new UserError(
    'unavailable',
    `${message} Not everything could be read.`,
    nextStep('See what is missing.', { type: 'unset-options', names: ['subnet'] }),
  );
}

function isWhole(subnet: SubnetReport): boolean {
  return subnet.status === 'read' && !subnet.holdersGap && !subnet.limitsGap;
}

function fullness(subnet: SubnetReport): number {
  return subnet.status === 'read' ? 1 - subnet.free / Math.max(1, subnet.size) : -1;
}

function withoutNodes(usage: SubnetUsage): SubnetUsage {
  return usage.status === 'read' ? { ...usage, limits: [], limitsGap: undefined } : usage;
}

function blindSpotOf({ complete }: ScanReport, { kinds, connection }: Scanner): Gap | undefined {
  if (!complete) return { error: 'The scan is incomplete.', fix: CHECK_ACCESS };
  if (connection.kinds.every((kind) => kinds.includes(kind))) return undefined;
  return {
    error: 'Only some kinds were scanned.',
    fix: nextStep('Scan every kind.', { type: 'unset-options', names: ['kind'] }),
  };
}

function whyNone(report: ScanReport, scanner: Scanner): Gap {
  const { target, live } = scanner.connection;
  if (target.mode === 'files') return FILES_HAVE_NO_SUBNETS;
  const blindSpot = blindSpotOf(report, scanner);
  if (!live?.cloud) {
    const gap = report.coverage.notExamined.find(isGap);
    return {
      error: 'No cloud is connected, so no subnet was looked for.',
      fix: gap?.fix ?? blindSpot?.fix ?? 'Subnets are read for clusters in Azure, AWS and Google Cloud.',
    };
  }
  if (blindSpot) return { error: `No subnet was found. ${blindSpot.error}`, fix: blindSpot.fix };
  const whose = target.retiredCluster === undefined ? 'no Node and no resource of the cluster' : 'nothing that it left';
  return {
    error: `No subnet was found: ${whose} holds an address in one.`,
    fix: nextStep('See what was scanned.', { type: 'list-resources' }),
  };
}
