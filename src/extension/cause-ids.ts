import { groupBy } from '../common/collections.ts';
import { compareText } from '../common/text.ts';
import type { Cause } from '../lifecycle/diagnosis.ts';

/** Those of one code are numbered by age, so that a new one that outgrows an older does not take its selection. */
export function causesById(causes: readonly Cause[]): Map<string, Cause> {
  const byCode = groupBy(
    causes.toSorted((left, right) => compareText(left.from ?? '', right.from ?? '')),
    ({ code }) => code,
  );
  return new Map(causes.map((cause) => [`cause/${cause.code}/${byCode.get(cause.code)?.indexOf(cause) ?? 0}`, cause]));
}
