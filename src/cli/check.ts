// What `scan --check` and `--fail-on` fail for.

import { UserError } from '../common/errors.ts';
import { leftovers, type ScanReport } from '../engine/scan/report.ts';
import { VERDICTS, type Verdict } from '../engine/model/verdict.ts';

export interface Gate {
  check?: boolean;
  failOn: readonly Verdict[];
}

export function parseVerdicts(option: string, words: readonly string[]): Verdict[] {
  return words.map((word) => {
    const verdict = VERDICTS.find((each) => each === word.toLowerCase());
    if (verdict) return verdict;
    throw new UserError(
      'input',
      `${option} takes verdicts, not "${word}".`,
      `The verdicts are ${VERDICTS.join(', ')}.`,
    );
  });
}

/** A retired cluster has no orphans, since all that it left is held for review. */
export function fails(report: ScanReport, { check, failOn }: Gate): boolean {
  const { verdicts } = report.summary;
  if (failOn.some((verdict) => verdicts[verdict] > 0)) return true;
  return check === true && (verdicts.orphan > 0 || leftovers(report).length > 0);
}
