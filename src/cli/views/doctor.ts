import { groupBy } from '../../common/collections.ts';
import type { AccessCheck } from '../../engine/model/access.ts';
import type { CloudInfo } from '../../engine/model/target.ts';
import { describeCoverage } from '../../report/coverage.ts';
import type { DoctorReport } from '../../report/documents.ts';
import { doctorView } from '../../report/views/doctor.ts';
import type { Page } from '../terminal/page.ts';
import type { Tone } from '../terminal/text.ts';
import { drawHeading } from './common.ts';

const TONES: Record<AccessCheck['status'], Tone> = { ok: 'green', denied: 'red', unknown: 'yellow' };

export function drawDoctor(page: Page, report: DoctorReport, nouns?: CloudInfo): void {
  const { target, identities, checks, coverage } = report;
  drawHeading(page, 'Access', target, nouns);
  for (const [side, ofSide] of groupBy(checks, (check) => check.side)) {
    const identity = identities[side];
    page.gap();
    page.text(identity ? `${side}, as ${identity}` : side, { tone: 'bold' });
    for (const { status, check, found, fix, optional } of ofSide) {
      const label = { text: status.padEnd('unknown'.length), tone: TONES[optional ? 'unknown' : status] };
      page.text(`${check}: ${found}`, { indent: 2, label });
      if (fix && status !== 'ok') page.text(fix, { indent: label.text.length + 3, tone: 'cyan' });
    }
  }

  page.gap();
  for (const line of describeCoverage(coverage, (step) => page.write(step))) page.text(line, { tone: 'dim' });
  page.gap();
  const { headline, worst } = doctorView(report);
  page.text(headline, { tone: TONES[worst] });
}
