import { groupBy } from '../../common/collections.ts';
import { describeObject } from '../../common/ids.ts';
import type { Notice } from '../../common/next-step.ts';
import { counted, joined } from '../../common/text.ts';
import type { BeforeDestroy, Diagnosis, Subject } from '../../lifecycle/diagnosis.ts';
import { rankProblems } from '../ranking.ts';
import type { Problem } from '../wording.ts';
import { describeHeld } from './cause.ts';
import { describeOtherGaps, gapsOf, type DiagnosisGap } from './diagnosis-gaps.ts';
import { describeRecording } from './recording.ts';

/** What every face says of a diagnosis as a whole. */
export interface DiagnosisView {
  headline: string;
  /** Nothing was found, and nothing was missing. */
  isClean: boolean;
  /** The first of several problems, for a summary that stands apart from them. */
  largest?: string;
  /** With a name: what it turned out to be. */
  identity?: string;
  /** With a name, in place of the coverage: what was checked, and in short what else went unseen. */
  checked: string[];
  /** What it went by: the versions, the logs and the recording. */
  facts: [label: string, value: string][];
  /** The facts then say what went unseen, and must not be clipped. */
  hasRecordingGap: boolean;
  gaps: DiagnosisGap[];
  notices: Notice[];
  logProblems: Problem[];
  beforeDestroy?: BeforeDestroy;
}

export const BEFORE_DESTROY = 'If you mean to destroy this cluster';

export function diagnosisView(diagnosis: Diagnosis): DiagnosisView {
  const {
    subject,
    findings,
    causes,
    versions: { karpenter, kubelets },
    logs,
    recording,
  } = diagnosis;
  const facts: [string, string | undefined][] = [
    // First, since the panel may clip them to one line.
    ['Recording', recording && describeRecording(recording)],
    ['Karpenter', karpenter && `${karpenter.version} (${karpenter.foundIn})`],
    ['Kubelets', kubelets.join(', ')],
    ['Logs', logs.map(({ name, lines }) => `${name} (${counted(lines, 'line')})`).join(', ')],
  ];
  return {
    headline: headlineOf(diagnosis),
    isClean: findings.length + causes.length === 0 && isWhole(diagnosis),
    largest: subject ? undefined : describeLargest(diagnosis),
    identity: subject && describeIdentity(subject),
    checked: subject ? [describeChecked(subject), ...describeOtherGaps(diagnosis)] : [],
    facts: facts.flatMap(([label, value]) => (value ? [[label, value]] : [])),
    hasRecordingGap: (recording?.gaps.length ?? 0) > 0,
    gaps: gapsOf(diagnosis),
    notices: diagnosis.notices ?? [],
    beforeDestroy: diagnosis.beforeDestroy,
    logProblems: [
      ...logs.flatMap(({ name, error, unreadableLines }) => [
        ...(error ? [{ problem: `Could not read ${name}: ${error}` }] : []),
        ...(unreadableLines > 0
          ? [{ problem: `${counted(unreadableLines, 'line')} of ${name} could not be read.` }]
          : []),
      ]),
      // Without a name, a file that could not be read is among the gaps, or a watch's notices.
      ...(recording?.problems ?? []).flatMap(({ error, fix, isGap }) =>
        isGap && !subject ? [] : { problem: `${error} ${fix}` },
      ),
    ],
  };
}

/** Set when the target has been read or changed since the diagnosis. */
export function describeOutOfDate(
  { diagnosedAt }: Pick<Diagnosis, 'diagnosedAt'>,
  { scannedAt, isSweeping = false }: { scannedAt?: string; isSweeping?: boolean },
): string | undefined {
  const isOlder = scannedAt !== undefined && Date.parse(diagnosedAt) < Date.parse(scannedAt);
  if (!isOlder && !isSweeping) return undefined;
  const since = isSweeping ? 'a sweep has begun' : 'the target has been scanned';
  return `This diagnosis is out of date: ${since} since it was made. What it names may be gone.`;
}

export function describeSubject(subject: string): string {
  return `Only ${subject} was diagnosed. The causes are those of all orphans.`;
}

function headlineOf(diagnosis: Diagnosis): string {
  const { findings, causes, coverage, subject } = diagnosis;
  const tally = [...groupBy(findings, ({ severity }) => severity)].map(([name, { length }]) => `${length} ${name}`);
  const found = [
    ...(findings.length > 0 ? [`${counted(findings.length, 'finding')}: ${tally.join(', ')}.`] : []),
    ...(causes.length > 0 ? [`${counted(causes.length, 'cause')} of leaks.`] : []),
  ];
  if (found.length > 0) return found.join(' ');
  if (isWhole(diagnosis)) return 'No findings in what was examined.';
  return (subject?.checked ?? coverage.examined).length > 0
    ? 'Nothing found, but the diagnosis is incomplete.'
    : 'Nothing could be diagnosed.';
}

/** A list that an older role lacks leaves a diagnosis `complete`, and may still be where the answer lies. */
function isWhole({ complete, subject }: Diagnosis): boolean {
  return complete && (subject?.unchecked.length ?? 0) === 0;
}

function describeLargest(diagnosis: Diagnosis): string | undefined {
  const [first, ...others] = rankProblems(diagnosis);
  if (!first || others.length === 0) return undefined;
  if ('code' in first) return `The largest: ${first.code} (${counted(first.findings.length, 'finding')}).`;
  const held = describeHeld(first.cause.holdings);
  return `The largest: ${first.cause.summary}${held ? `, with ${held}` : ''}.`;
}

function describeChecked({ objects, checked }: Subject): string {
  const itself = objects.length > 0 ? `only ${joined(objects.map(describeObject))} itself` : 'nothing';
  return `Checked: ${checked.join(', ') || itself}.`;
}

function describeIdentity({ name, objects, unchecked }: Subject): string {
  if (objects.length === 0) {
    const where = unchecked.length > 0 ? 'what could be read of the cluster' : 'the cluster';
    return `${name} is not in ${where}. What is known of it comes from logs, the recording or cloud resources.`;
  }
  return `${name} ${objects.length > 1 ? 'matches' : 'is'} ${joined(objects.map(describeObject))}.`;
}
