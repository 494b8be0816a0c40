import { after } from '../../common/next-step.ts';
import { formatNumber } from '../../common/text.ts';
import type { Gap } from '../../engine/model/source.ts';
import { describeCoverage } from '../coverage.ts';
import { markdownText } from '../escape.ts';
import type { StepWriter } from '../next-steps.ts';
import type { HolderShare, SubnetReport, SubnetRoom, SubnetsReport } from '../subnet-documents.ts';
import {
  describeFit,
  describeRoom,
  describeSweep,
  HOLDER_LABELS,
  subnetProblems,
  subnetsHeadline,
  subnetTitle,
} from '../views/subnets.ts';
import { describeTarget } from '../wording.ts';
import {
  markdownList,
  markdownTable,
  tableOf,
  warningsOf,
  writeProblems,
  type Cell,
  type Sheet,
  type SheetColumn,
  type SheetTable,
  type Wording,
} from './sheet.ts';

export function subnetsSheet(report: SubnetsReport, { nouns, write }: Wording): Sheet {
  const { subnets, coverage } = report;
  const table = subnetsTable(subnets, write);
  return {
    title: `Subnets of ${describeTarget(report.target, nouns)}`,
    warnings: [...writeProblems(subnetProblems(report), write), ...warningsOf(report, write)],
    summary: [
      subnetsHeadline(report),
      `Read at ${report.readAt}.`,
      ...(coverage ? describeCoverage(coverage, write) : []),
    ],
    table,
    prose: () => [markdownTable(table), ...subnets.flatMap((subnet) => subnetMarkdown(subnet, write))],
  };
}

/** In JSON, a `fix` and a `nextStep` are text. */
export function writtenSubnets(subnets: readonly SubnetReport[], write: StepWriter): object[] {
  return subnets.map((subnet) => {
    if (subnet.status === 'unknown') return writtenGap(subnet, write);
    const { holdersGap, limitsGap, pressure } = subnet;
    return {
      ...subnet,
      holdersGap: holdersGap && writtenGap(holdersGap, write),
      limitsGap: limitsGap && writtenGap(limitsGap, write),
      pressure: pressure && { ...pressure, nextStep: write(pressure.nextStep) },
    };
  });
}

export function writtenGap(gap: Gap, write: StepWriter): Gap {
  return { ...gap, fix: write(gap.fix) };
}

/** An unknown subnet has empty cells, never zeros. */
export function subnetsTable(subnets: readonly SubnetReport[], write: StepWriter): SheetTable {
  const ofRoom = (name: string, cell: (room: SubnetRoom) => Cell, csvOnly = false): SheetColumn<SubnetReport> => ({
    name,
    csvOnly,
    cell: (row) => (row.status === 'read' ? cell(row) : undefined),
  });
  const held = (Object.keys(HOLDER_LABELS) as HolderShare['type'][]).map((type) =>
    ofRoom(
      `held_${type.replace('-', '_')}`,
      ({ holders }) => holders.find((each) => each.type === type)?.addresses ?? 0,
      true,
    ),
  );
  const gapOf = (row: SubnetReport): Gap | undefined =>
    row.status === 'unknown' ? row : (row.holdersGap ?? row.limitsGap);
  return tableOf(subnets, [
    { name: 'name', cell: (row) => row.name },
    { name: 'alias', cell: (row) => row.alias },
    { name: 'network', cell: (row) => row.network },
    { name: 'zone', cell: (row) => row.zone },
    { name: 'status', cell: (row) => row.status },
    { ...ofRoom('cidrs', ({ cidrs }) => cidrs.join(' ')), heading: 'CIDRs' },
    ofRoom('size', ({ size }) => size),
    ofRoom('free', ({ free }) => free),
    ofRoom('nodes_that_fit', ({ nodesThatFit }) => nodesThatFit),
    ofRoom('reclaimable', ({ reclaimable }) => reclaimable),
    ofRoom('cause', ({ pressure }) => pressure?.cause),
    ...held,
    {
      name: 'error',
      csvOnly: true,
      cell: (row) => gapOf(row) && write(after(gapOf(row)?.error ?? '', gapOf(row)?.fix)),
    },
    { name: 'id', csvOnly: true, cell: (row) => row.id },
  ]);
}

function subnetMarkdown(subnet: SubnetReport, write: StepWriter): string[] {
  if (subnet.status === 'unknown') return [];
  const { holders, pressure, notes } = subnet;
  const held = holders.map(({ type, addresses }) => `${formatNumber(addresses)} ${HOLDER_LABELS[type]}`);
  return [
    `### ${markdownText(subnetTitle(subnet))}`,
    markdownList([
      `${describeRoom(subnet)}.`,
      held.length > 0 ? `Addresses by holder: ${held.join('; ')}.` : undefined,
      describeFit(subnet),
      describeSweep(subnet),
      pressure && write(after(pressure.summary, pressure.nextStep)),
      ...notes,
    ]),
  ];
}
