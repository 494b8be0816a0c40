import { describeObject, namespacedName } from '../../common/ids.ts';
import { counted, formatNumber, listed } from '../../common/text.ts';
import type { Severity } from '../../engine/model/finding.ts';
import type { CloudInfo } from '../../engine/model/target.ts';
import type { BeforeDestroy, Cause, Diagnosis, LifecycleFinding } from '../../lifecycle/diagnosis.ts';
import { commandFor } from '../../report/next-steps.ts';
import { rankProblems } from '../../report/ranking.ts';
import { causeFacts } from '../../report/views/cause.ts';
import { byRootCause, nameToAsk } from '../../report/views/chain.ts';
import { BEFORE_DESTROY, diagnosisView, type DiagnosisView } from '../../report/views/diagnosis.ts';
import { findingFacts } from '../../report/views/finding.ts';
import type { TargetOptions } from '../options.ts';
import type { Page } from '../terminal/page.ts';
import type { Tone } from '../terminal/text.ts';
import { drawChain } from './chain.ts';
import { drawHeading } from './common.ts';
import { drawUnseen } from './diagnosis-gaps.ts';
import { drawTimeline } from './timeline.ts';

const TONES: Record<Severity, Tone> = { error: 'red', warning: 'yellow', info: 'cyan' };

interface Question {
  subject?: string;
  options: TargetOptions & { logs?: string[]; auditLog?: string[]; logsOnly?: boolean };
  nouns?: CloudInfo;
}

/** An overview has each problem's summary and remedy, largest first. By name, it adds evidence, chains and timelines. */
export function drawDiagnosis(page: Page, diagnosis: Diagnosis, question: Question): void {
  const { findings, causes, timelines } = diagnosis;
  const view = diagnosisView(diagnosis);
  const { subject, nouns } = question;
  const isByName = subject !== undefined;
  drawHeading(page, isByName ? `Diagnosis of ${subject}` : 'Diagnosis', diagnosis.target, nouns);
  page.gap();
  page.fields(view.facts, 2);
  page.gap();
  if (view.identity) page.text(view.identity);

  for (const problem of rankProblems(diagnosis, { isByName })) {
    if ('cause' in problem) drawIncident(page, problem.cause);
    else drawAlike(page, problem, isByName);
  }
  // A namespace's pods can be on any number of machines.
  const isNamespace = diagnosis.subject?.objects.some(({ kind }) => kind === 'Namespace');
  if (isByName && !isNamespace)
    for (const timeline of timelines.slice(0, page.format.alikeRows)) drawTimeline(page, timeline);

  if (view.beforeDestroy) drawBeforeDestroy(page, view.beforeDestroy);

  page.gap();
  page.text(view.headline, { tone: findings.length + causes.length > 0 ? 'bold' : view.isClean ? 'green' : 'red' });
  if (view.largest) page.text(view.largest);
  drawUnseen(page, diagnosis, { withCoverage: true });
  drawLogProblems(page, view);
  if (causes.some(({ inGraceIds }) => inGraceIds))
    page.suggestion('See when what is in its grace can go', commandFor(question.options, 'scan'));
  drawNextSteps(page, findings, question);
}

export function drawLogProblems(page: Page, { logProblems }: DiagnosisView): void {
  for (const { problem } of logProblems) page.warning(problem);
  page.gap();
}

/** Every overview of a healthy cluster has it, so it is short, and in no colour. */
function drawBeforeDestroy(page: Page, { summary, steps }: BeforeDestroy): void {
  const hidden = steps
    .slice(0, -1)
    .filter((step) => typeof step === 'object')
    .slice(page.format.alikeRows);
  page.gap();
  page.text(BEFORE_DESTROY, { tone: 'bold' });
  page.text(summary, { indent: 2 });
  for (const [index, step] of steps.entries()) {
    if (!hidden.some((each) => each === step))
      page.text(step, { indent: 2, label: { text: `${index + 1}.`, tone: 'dim' } });
    else if (step === hidden[0])
      page.text(`+ ${counted(hidden.length, 'more namespace')}. --rows all lists them.`, { indent: 2 });
  }
}

function drawIncident(page: Page, cause: Cause): void {
  page.gap();
  page.text(`${cause.summary} (${cause.confidence})`, { tone: 'bold', label: { text: 'leak', tone: 'magenta' } });
  page.fields(causeFacts(cause), 2);
}

function drawAlike(
  page: Page,
  { code, findings }: { code: string; findings: LifecycleFinding[] },
  inFull: boolean,
): void {
  const { alikeRows } = page.format;
  const groups = byRootCause(findings);
  for (const [first, ...others] of groups.slice(0, alikeRows)) {
    drawFinding(page, first, inFull);
    const names = others.map(({ object }) => namespacedName(object));
    if (names.length > 0)
      page.fields([['Likewise', `${formatNumber(names.length)} more: ${listed(names, alikeRows)}.`]], 2);
  }
  const rest = groups.slice(alikeRows).flatMap((group) => group.map(({ object }) => object.name));
  if (rest.length === 0) return;
  page.gap();
  page.text(`+ ${formatNumber(rest.length)} more ${code}: ${listed(rest)}. --rows all lists them.`, { tone: 'bold' });
}

function drawFinding(page: Page, finding: LifecycleFinding, inFull: boolean): void {
  const { severity, code, confidence, object } = finding;
  page.gap();
  page.text(`${code}: ${describeObject(object)} (${confidence})`, {
    tone: 'bold',
    label: { text: severity, tone: TONES[severity] },
  });
  page.text(finding.summary, { indent: 2 });
  if (inFull) drawChain(page, finding);
  page.fields(findingFacts(finding, { inFull }), 2);
}

function drawNextSteps(page: Page, findings: readonly LifecycleFinding[], { subject, options }: Question): void {
  if (subject === undefined) {
    const files = [
      ...(options.logs ?? []).flatMap((path) => ['--logs', path]),
      ...(options.auditLog ?? []).flatMap((path) => ['--audit-log', path]),
      ...(options.logsOnly ? ['--logs-only'] : []),
    ];
    const byName = (name: string): string => commandFor(options, 'diagnose', name, ...files);
    const stuck = findings.find((finding) => finding.chain)?.object;
    const timeline = findings.find((finding) => finding.timeline)?.timeline;
    if (stuck) page.suggestion('See what holds it, link by link', byName(nameToAsk(stuck)));
    if (timeline) page.suggestion('See evidence and timeline', byName(timeline));
  }
  const repairable = findings.find((finding) => finding.repair)?.object;
  if (repairable)
    page.suggestion('Try a repair as a dry run', commandFor(options, 'repair', repairable.name, '--dry-run'));
}
