// What every face says of a teardown, beyond what it says of any plan.
import { idKey } from '../../common/ids.ts';
import { counted, joined } from '../../common/text.ts';
import type { NetworkHolder, NetworkReport } from '../../engine/model/network.ts';
import type { Result } from '../../engine/sweep/result.ts';
import type { Problem } from '../wording.ts';

export interface NetworkView {
  /** One for each network, or one that says that none is known. */
  sections: { headline: string; holders: NetworkHolder[] }[];
  notExamined?: string;
  errors: Problem[];
}

/** Less these resources, which a dry run would delete or a lagging list still shows. */
export function withoutHolders(report: NetworkReport, going: readonly { id: string }[]): NetworkReport {
  const keys = new Set(going.map(({ id }) => idKey(id)));
  return { ...report, holders: report.holders.filter(({ id }) => !keys.has(idKey(id))) };
}

export function networkView(
  { noun, ids, holders, unreadable, notExamined }: NetworkReport,
  isDryRun: boolean,
): NetworkView {
  const errors = unreadable.map(({ source, error, fix }) => ({
    problem: `Could not read ${source}, so more may hold the ${noun}: ${error}`,
    fix,
  }));
  if (ids.length === 0) {
    const headline = `Nothing that was read names the cluster's ${noun}, so what holds it is not known.`;
    return { sections: [{ headline, holders: [] }], errors };
  }
  const verb = (count: number): string => (isDryRun ? 'would still hold' : count > 1 ? 'still hold' : 'still holds');
  const sections = ids.map((id) => {
    const own = holders.filter(({ network }) => network === id);
    const what = own.length > 0 ? counted(own.length, 'resource') : 'Nothing that was read';
    return { headline: `${what} ${verb(own.length)} ${noun} ${id}.`, holders: own };
  });
  return { sections, notExamined: `These can hold a ${noun} too, and were not read: ${joined(notExamined)}.`, errors };
}

/** How many of these stay only until a grace ends, and when the last does. */
export function describeGraces(results: readonly Pick<Result, 'outcome' | 'retryAt'>[]): string | undefined {
  const ends = results.flatMap(({ outcome, retryAt }) => (outcome === 'skipped' ? (retryAt ?? []) : [])).sort();
  const last = ends.at(-1);
  if (last === undefined) return undefined;
  const [waiting, which] =
    ends.length === 1 ? ['waits out its grace', 'which'] : ['wait out their grace', 'and the last'];
  return `${counted(ends.length, 'resource')} still ${waiting}, ${which} ends at ${last.slice(0, 19).replace('T', ' ')} UTC.`;
}
