import { basename } from 'node:path';
import { counted, formatNumber } from '../../common/text.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import { describeWaiting } from '../../report/views/no-orphans.ts';
import { watchView } from '../../report/views/watching.ts';
import { clusterKey } from '../cluster-key.ts';
import type { Connection } from '../connections.ts';
import { faultOf } from '../fault.ts';

/** What went wrong leads the label, because a narrow sidebar cuts off the rest. `shown` have passed the filter. */
export function describeContext(
  connection: Connection,
  shown: readonly ResourceReport[],
  all: readonly Connection[],
): { label: string; details: string[] } {
  const { title, status, target } = connection;
  const fault = faultOf(connection);
  const details = target?.watch ? [watchView(target.watch, Date.now()).label] : [];
  if (target?.scan) details.push(...describeFindings(target.scan, shown, fault !== undefined));
  else if (!fault) details.push(target ? 'not scanned' : status === 'connecting' ? 'connecting' : 'not connected');
  details.push(...describeLookAlikes(connection, all));
  return { label: fault ? `${fault.cause}: ${title}` : title, details };
}

function describeFindings(scan: ScanReport, shown: readonly ResourceReport[], hasFault: boolean): string[] {
  const { verdicts } = scan.summary;
  const found = [];
  if (verdicts.orphan > 0) {
    const passing = shown === scan.resources ? undefined : shown.filter(({ verdict }) => verdict === 'orphan');
    found.push(`${passing ? `${formatNumber(passing.length)} of ` : ''}${counted(verdicts.orphan, 'orphan')}`);
  }
  if (hasFault) return found;
  const unsettled = [...(scan.complete ? [] : ['incomplete']), ...found];
  if (verdicts.orphan === 0) unsettled.push(...describeWaiting(scan.summary));
  return unsettled.length > 0 ? unsettled : ['no orphans'];
}

function describeLookAlikes({ id, title, chosen, target }: Connection, all: readonly Connection[]): string[] {
  const index = all.findIndex((each) => each.id === id);
  const key = target?.target.cluster?.uid && clusterKey(target.target);
  const twin = all.slice(0, index).find((each) => each.target && clusterKey(each.target.target) === key);
  const file = chosen.kubeconfig ?? chosen.from?.[0];
  const sharesTitle = all.some((each) => each.id !== id && each.title === title);
  return [
    ...(twin ? [`same cluster as ${twin.title}`] : []),
    ...(sharesTitle && file ? [chosen.kubeconfig ? basename(file) : file] : []),
  ];
}
