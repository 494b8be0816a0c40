import type { NextStep, Notice } from '../../common/next-step.ts';
import type { Finding } from '../../engine/model/finding.ts';
import type { NetworkReport } from '../../engine/model/network.ts';
import type { Coverage } from '../../engine/scan/coverage.ts';
import type { StepWriter } from '../next-steps.ts';

type Fixable = readonly { fix?: NextStep }[];

/** Every place in a document that can hold a next step. */
interface WithSteps {
  sources?: Fixable;
  coverage?: Coverage;
  notices?: readonly Notice[];
  results?: Fixable;
  leftAlone?: Fixable;
  checks?: Fixable;
  missingAccess?: Fixable;
  findings?: readonly Finding[];
  network?: NetworkReport;
  beforeDestroy?: { steps: readonly NextStep[] };
}

/** In JSON, a `fix`, a `remedy`, a `nextStep` and a notice are text. */
export function withWrittenSteps(document: WithSteps, write: StepWriter): object {
  const { sources, coverage, notices, results, leftAlone, checks, missingAccess, findings, network, beforeDestroy } =
    document;
  const written = (entries: Fixable | undefined): object[] | undefined =>
    entries?.map((entry) => (entry.fix === undefined ? entry : { ...entry, fix: write(entry.fix) }));
  const changed = {
    sources: written(sources),
    coverage: coverage && { ...coverage, notExamined: written(coverage.notExamined) },
    notices: notices?.map(write),
    results: written(results),
    leftAlone: written(leftAlone),
    checks: written(checks),
    missingAccess: written(missingAccess),
    network: network && { ...network, holders: written(network.holders), unreadable: written(network.unreadable) },
    beforeDestroy: beforeDestroy && { ...beforeDestroy, steps: beforeDestroy.steps.map(write) },
    findings: findings?.map((finding) => writtenFinding(finding, write)),
  };
  return { ...document, ...changed };
}

export function writtenFinding(finding: Finding, write: StepWriter): object {
  const chain = finding.chain?.map((link) => ({ ...link, nextStep: link.nextStep && write(link.nextStep) }));
  return { ...finding, remedy: write(finding.remedy), chain };
}
