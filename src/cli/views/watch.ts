import type { WatchUpdate } from '../../app/index.ts';
import { sentenceOf, type NextStep } from '../../common/next-step.ts';
import { MINUTE } from '../../common/time.ts';
import type { CloudInfo } from '../../engine/model/target.ts';
import { describeCoverage } from '../../report/coverage.ts';
import { describeTotals, subnetLines, watchLines, type WatchLine } from '../../report/views/watch.ts';
import type { Page } from '../terminal/page.ts';
import type { Tone } from '../terminal/text.ts';
import { drawHeading, toned } from './common.ts';

const LABEL_WIDTH = 'in-flight'.length;
const TIME_WIDTH = '00:00:00Z '.length;
/** What has not changed is said again after this, so that a quiet cluster does not look like a dead watch. */
const REPEAT_AFTER_MS = 5 * MINUTE;

type Label = WatchLine['label'] | 'totals' | 'notice';

/** Draws a watch as a log, in which each update adds only what is new. */
export class WatchView {
  private isStarted = false;
  private readonly notices = new Set<string>();
  /** By subject, what was last said of it. */
  private readonly said = new Map<string, { text: string; at: number }>();

  constructor(private readonly nouns: CloudInfo | undefined) {}

  draw(page: Page, { scanned: { report }, diagnosis, events }: WatchUpdate): void {
    const at = events[0]?.at ?? report.scannedAt;
    if (!this.isStarted) {
      drawHeading(page, 'Watch', report.target, this.nouns);
      page.gap();
      for (const line of describeCoverage(diagnosis.coverage, (step) => page.write(step)))
        page.text(line, { tone: 'dim' });
      page.gap();
      this.isStarted = true;
    }
    // Once each: that an index is behind comes and goes with every list.
    for (const notice of report.notices) {
      if (!this.notices.has(sentenceOf(notice))) drawLine(page, at, { label: 'notice', text: notice });
      this.notices.add(sentenceOf(notice));
    }
    for (const line of watchLines(events, report.kinds, page.format.alikeRows)) drawLine(page, at, line);
    for (const event of events) {
      if (event.type !== 'scan') continue;
      const totals = describeTotals(event);
      if (this.isNew('totals', totals, at)) drawLine(page, at, { label: 'totals', text: totals });
      // The gap's own line counts for it, also just after the gap, when the subnets have yet to be read again.
      for (const line of subnetLines(event))
        if (this.isNew(line.id, line.gist, at) && !line.isFromGap) drawLine(page, at, line);
    }
  }

  private isNew(subject: string, text: string, at: string): boolean {
    const last = this.said.get(subject);
    if (last?.text === text && Date.parse(at) - last.at < REPEAT_AFTER_MS) return false;
    this.said.set(subject, { text, at: Date.parse(at) });
    return true;
  }
}

function drawLine(
  page: Page,
  at: string,
  { label, text, step }: { label: Label; text: NextStep; step?: NextStep },
): void {
  page.text(text, {
    guide: [`${at.slice(11, 19)}Z `, ' '.repeat(TIME_WIDTH)],
    label: { text: label.padEnd(LABEL_WIDTH), tone: toneOf(label) },
  });
  if (step) page.text(step, { indent: TIME_WIDTH + LABEL_WIDTH + 1, tone: 'dim' });
}

function toneOf(label: Label): Tone | undefined {
  switch (label) {
    case 'error':
    case 'gap':
      return 'red';
    case 'warning':
    case 'notice':
      return 'yellow';
    case 'info':
      return 'cyan';
    case 'gone':
    case 'resolved':
    case 'resumed':
      return 'green';
    case 'totals':
    case 'subnet':
      return 'bold';
    default:
      return toned(label).tone;
  }
}
