import { formatDuration } from '../../common/time.ts';
import type { Link } from '../../engine/model/kind.ts';
import type { Explanation } from '../../report/documents.ts';
import { aimAtKind, commandFor } from '../../report/next-steps.ts';
import { canDelete } from '../../report/verdicts.ts';
import { resourceFacts, TO_RELEASE } from '../../report/views/resource.ts';
import type { TargetOptions } from '../options.ts';
import { narrowedCommandFor } from '../suggest.ts';
import type { Page } from '../terminal/page.ts';
import { drawCause, drawGaps, toned } from './common.ts';
import { drawRelease } from './held.ts';
import { drawRecord } from './past.ts';

const LINK_STATES: Record<Link['state'], string> = {
  present: '',
  named: '',
  missing: ' (gone)',
  unknown: ' (unreadable)',
};

export function drawExplanation(page: Page, explanation: Explanation, options: TargetOptions): void {
  const { resources, scannedAt, target } = explanation;
  for (const resource of resources) {
    page.gap();
    drawResource(page, resource, Date.parse(scannedAt));
  }
  for (const record of explanation.past ?? []) drawRecord(page, record);
  drawGaps(page, explanation);
  if (resources.some(({ cause }) => cause && cause.confidence !== 'proven'))
    page.suggestion('Test that cause against logs and versions', commandFor(options, 'diagnose'));

  // A part of a chain goes with its head.
  for (const { kind, name } of resources.filter((each) => canDelete(each, target) && !each.pending)) {
    const narrowed =
      resources.length > 1 ? { ...options, kind: [kind], grace: aimAtKind(page.format.aim, kind).grace } : options;
    page.suggestion('Delete it (asks first)', narrowedCommandFor(narrowed, 'delete', name));
  }
}

function drawResource(page: Page, resource: Explanation['resources'][number], now: number): void {
  const { createdAt, chain, cause } = resource;
  page.text(`${resource.kind} ${resource.name}`, { tone: 'bold' });
  page.text(resource.reason, { label: { ...toned(resource.verdict), text: `${resource.verdict}:` } });
  page.gap();
  page.fields(
    [
      ['Id', resource.id],
      ['Created', createdAt && `${createdAt} (${formatDuration(now - Date.parse(createdAt))} ago)`],
      ['Owners', chain.map(({ type, name, state }) => `${type} ${name}${LINK_STATES[state]}`).join(' → ')],
      ...resourceFacts(resource),
      ['Orphan at', resource.ripensAt && `${resource.ripensAt}, if nothing changes`],
      ['Note', resource.notes.join(' ')],
      ['Console', resource.portalUrl],
    ],
    2,
  );

  page.gap();
  page.text('Evidence', { tone: 'bold' });
  page.table(
    {
      headings: ['', '', ''],
      rows: resource.evidence.map(({ verdict, check, source, found }) => ({
        cells: [verdict ? toned(verdict) : { text: 'clear', tone: 'dim' }, check, { text: source, tone: 'dim' }],
        remark: found,
      })),
      minRemarkWidth: 30,
    },
    2,
  );

  if (resource.release) drawRelease(page, TO_RELEASE, resource.release);
  if (!cause) return;
  page.gap();
  page.text('Likely cause', { tone: 'bold' });
  drawCause(page, cause);
}
