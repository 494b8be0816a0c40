import { groupBy } from '../../common/collections.ts';
import { namespacedName } from '../../common/ids.ts';
import { formatNumber, listed } from '../../common/text.ts';
import type { Severity } from '../../engine/model/finding.ts';
import type { CloudInfo } from '../../engine/model/target.ts';
import type { Diagnosis, LifecycleFinding } from '../../lifecycle/diagnosis.ts';
import { commandFor } from '../../report/next-steps.ts';
import { diagnosisView, type DiagnosisView } from '../../report/views/diagnosis.ts';
import type { TargetOptions } from '../options.ts';
import type { Page } from '../terminal/page.ts';
import type { Tone } from '../terminal/text.ts';
import { drawCause, drawGaps, drawHeading } from './common.ts';
import { drawTimeline } from './timeline.ts';

const TONES: Record<Severity, Tone> = { error: 'red', warning: 'yellow', info: 'cyan' };

interface Question {
  subject?: string;
  options: TargetOptions & { logs?: string[]; auditLog?: string[]; logsOnly?: boolean };
  nouns?: CloudInfo;
}

/** An overview has each finding's summary and remedy. Asked about one subject, it adds the evidence and timeline. */
export function drawDiagnosis(page: Page, diagnosis: Diagnosis, question: Question): void {
  const { findings, causes, timelines, complete } = diagnosis;
  const view = diagnosisView(diagnosis);
  const { subject, nouns } = question;
  drawHeading(page, subject === undefined ? 'Diagnosis' : `Diagnosis of ${subject}`, diagnosis.target, nouns);
  page.gap();
  page.fields(view.facts, 2);

  for (const [code, alike] of groupBy(findings, (finding) => finding.code)) {
    const shown = alike.slice(0, page.format.alikeRows);
    for (const finding of shown) drawFinding(page, finding, subject !== undefined);
    const rest = alike.slice(shown.length).map(({ object }) => object.name);
    if (rest.length === 0) continue;
    page.gap();
    page.text(`+ ${formatNumber(rest.length)} more ${code}: ${listed(rest)}. --rows all lists them.`, { tone: 'bold' });
  }

  const drawn = subject === undefined ? timelines.filter((timeline) => timeline.raceWindow) : timelines;
  for (const timeline of drawn.slice(0, page.format.alikeRows)) drawTimeline(page, timeline);

  page.gap();
  if (causes.length > 0) page.text('Why the orphans leaked', { tone: 'bold' });
  for (const cause of causes) drawCause(page, cause);

  page.gap();
  page.text(view.headline, { tone: findings.length > 0 ? 'bold' : complete ? 'green' : 'red' });
  drawGaps(page, diagnosis);
  drawLogProblems(page, view);
  drawNextSteps(page, findings, question);
}

export function drawLogProblems(page: Page, { logProblems }: DiagnosisView): void {
  for (const { problem } of logProblems) page.warning(problem);
  page.gap();
}

function drawFinding(page: Page, finding: LifecycleFinding, inFull: boolean): void {
  const { severity, code, confidence, object, evidence } = finding;
  page.gap();
  page.text(`${code}: ${object.kind} ${namespacedName(object)} (${confidence})`, {
    tone: 'bold',
    label: { text: severity, tone: TONES[severity] },
  });
  page.text(finding.summary, { indent: 2 });
  const proof = evidence.map(({ check, found, source, location }, index): [string, string] => [
    index === 0 ? 'Evidence' : '',
    `${check}: ${found} [${location ? `${location.file}:${location.line}` : source}]`,
  ]);
  page.fields(
    [
      ['Cause', inFull ? finding.cause : undefined],
      ...(inFull ? proof : []),
      ['Remedy', finding.remedy],
      ['Repair', inFull ? finding.repair : undefined],
      ['Heals by', finding.healsAt],
    ],
    2,
  );
}

function drawNextSteps(page: Page, findings: readonly LifecycleFinding[], { subject, options }: Question): void {
  const timeline = findings.find((finding) => finding.timeline)?.timeline;
  if (subject === undefined && timeline) {
    const files = [
      ...(options.logs ?? []).flatMap((path) => ['--logs', path]),
      ...(options.auditLog ?? []).flatMap((path) => ['--audit-log', path]),
      ...(options.logsOnly ? ['--logs-only'] : []),
    ];
    page.suggestion('See evidence and timeline', commandFor(options, 'diagnose', timeline, ...files));
  }
  const repairable = findings.find((finding) => finding.repair)?.object;
  if (repairable)
    page.suggestion('Try a repair as a dry run', commandFor(options, 'repair', repairable.name, '--dry-run'));
}
