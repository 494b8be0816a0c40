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

function describeNoFindings({ complete, coverage }: Diagnosis): string {
  if (complete) return 'No findings in what was examined.';
  return coverage.examined.length > 0
    ? 'Nothing found, but the diagnosis is incomplete.'
    : 'Nothing could be diagnosed.';
}
