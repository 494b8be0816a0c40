import { groupBy } from '../../common/collections.ts';
import { counted } from '../../common/text.ts';
import type { Diagnosis } from '../../lifecycle/diagnosis.ts';
import type { Problem } from '../wording.ts';

/** What every face says of a diagnosis as a whole. */
export interface DiagnosisView {
  headline: string;
  /** What it went by: the versions and the logs. */
  facts: [label: string, value: string][];
  logProblems: Problem[];
}

export function diagnosisView(diagnosis: Diagnosis): DiagnosisView {
  const {
    findings,
    versions: { karpenter, kubelets },
    logs,
  } = diagnosis;
  const tally = [...groupBy(findings, ({ severity }) => severity)].map(([name, { length }]) => `${length} ${name}`);
  const facts: [string, string | undefined][] = [
    ['Karpenter', karpenter && `${karpenter.version} (${karpenter.foundIn})`],
    ['Kubelets', kubelets.join(', ')],
    ['Logs', logs.map(({ name, lines }) => `${name} (${counted(lines, 'line')})`).join(', ')],
  ];
  return {
    headline:
      findings.length > 0
        ? `${counted(findings.length, 'finding')}: ${tally.join(', ')}.`
        : describeNoFindings(diagnosis),
    facts: facts.flatMap(([label, value]) => (value ? [[label, value]] : [])),
    logProblems: logs.flatMap(({ name, error, unreadableLines }) => [
      ...(error ? [{ problem: `Could not read ${name}: ${error}` }] : []),
      ...(unreadableLines > 0
        ? [{ problem: `${counted(unreadableLines, 'line')} of ${name} could not be read.` }]
        : []),
    ]),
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

function describeNoFindings({ complete, coverage }: Diagnosis): string {
  if (complete) return 'No findings in what was examined.';
  return coverage.examined.length > 0
    ? 'Nothing found, but the diagnosis is incomplete.'
    : 'Nothing could be diagnosed.';
}
