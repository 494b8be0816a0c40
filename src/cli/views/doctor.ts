import type { DoctorReport } from '../../app/index.ts';
import type { AccessCheck, CloudInfo } from '../../providers/cloud.ts';
import { groupBy } from '../../common/collections.ts';
import { counted } from '../../common/text.ts';
import { describeCoverage } from '../../report/coverage.ts';
import type { Page } from '../terminal/page.ts';
import type { Tone } from '../terminal/text.ts';
import { drawHeading } from './common.ts';

const TONES: Record<AccessCheck['status'], Tone> = { ok: 'green', denied: 'red', unknown: 'yellow' };

export function drawDoctor(
  page: Page,
  { target, identities, checks, coverage }: DoctorReport,
  nouns?: CloudInfo,
): void {
  drawHeading(page, 'Access', target, nouns);
  for (const [side, ofSide] of groupBy(checks, (check) => check.side)) {
    const identity = identities[side];
    page.gap();
    page.text(identity ? `${side}, as ${identity}` : side, { tone: 'bold' });
    for (const { status, check, found, fix } of ofSide) {
      const label = { text: status.padEnd('unknown'.length), tone: TONES[status] };
      page.text(`${check}: ${found}`, { indent: 2, label });
      if (fix && status !== 'ok') page.text(fix, { indent: label.text.length + 3, tone: 'cyan' });
    }
  }

  page.gap();
  for (const line of describeCoverage(coverage)) page.text(line, { tone: 'dim' });
  page.gap();
  const { denied = [], unknown = [] } = Object.fromEntries(groupBy(checks, (check) => check.status));
  if (denied.length > 0) page.text(`${counted(denied.length, 'check')} failed.`, { tone: 'red' });
  if (unknown.length > 0) page.text(`${counted(unknown.length, 'check')} could not be made.`, { tone: 'yellow' });
  if (denied.length + unknown.length === 0) page.text('Every check passed.', { tone: 'green' });
}
