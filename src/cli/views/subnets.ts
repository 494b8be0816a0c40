import { formatNumber } from '../../common/text.ts';
import type { CloudInfo } from '../../engine/model/target.ts';
import type { SubnetReport, SubnetsReport } from '../../report/subnet-documents.ts';
import {
  describeFit,
  describeNames,
  describeRoom,
  describeSweep,
  HOLDER_LABELS,
  subnetPlace,
  subnetProblems,
  subnetsHeadline,
  subnetTitle,
} from '../../report/views/subnets.ts';
import type { Page } from '../terminal/page.ts';
import { drawGaps, drawHeading } from './common.ts';

export function drawSubnets(page: Page, report: SubnetsReport, nouns?: CloudInfo): void {
  drawHeading(page, 'Subnets', report.target, nouns);
  for (const subnet of report.subnets) drawSubnet(page, subnet);
  page.gap();
  page.text(subnetsHeadline(report), { tone: 'bold' });
  drawGaps(page, report);
  drawSubnetProblems(page, report);
}

export function drawSubnetProblems(page: Page, report: SubnetsReport): void {
  for (const { problem, fix } of subnetProblems(report)) page.error(problem, fix);
}

function drawSubnet(page: Page, subnet: SubnetReport): void {
  page.gap();
  page.text(subnetPlace(subnet), { tone: 'dim', label: { text: subnetTitle(subnet), tone: 'bold' } });
  if (subnet.status === 'unknown') {
    page.text('unknown', { indent: 2, tone: 'magenta' });
    return;
  }

  const { holders, pressure, notes } = subnet;
  page.text(describeRoom(subnet), { indent: 2, tone: pressure && 'red' });
  const rows = holders.map((holder) => ({
    cells: [
      { text: HOLDER_LABELS[holder.type], tone: holder.type === 'orphans' ? ('red' as const) : undefined },
      formatNumber(holder.addresses),
    ],
    remark: describeNames(holder),
  }));
  page.table(
    {
      headings: ['HELD BY', 'ADDRESSES'],
      alignRight: ['ADDRESSES'],
      remarkHeading: 'NAMES',
      minRemarkWidth: 20,
      repeatsRemarks: true,
      rows,
    },
    4,
  );
  for (const line of [describeFit(subnet), describeSweep(subnet), ...notes]) if (line) page.text(line, { indent: 2 });
  if (!pressure) return;
  page.text(pressure.summary, { indent: 2, tone: 'yellow' });
  page.text(pressure.nextStep, { indent: 2 });
}
