import type { Kind } from './kind.ts';
import type { Item } from './source.ts';
import { objection } from './verdict.ts';

/**
 * A kind that is shown and never deleted. Whatever its rule finds, it is at best `blocked`, so no plan can hold it and
 * no re-check clear it. Nothing is deleted, so no grace is waited out either.
 */
export function reportOnly<T extends Item, B>(why: string, kind: Omit<Kind<T, B>, 'nextWrite' | 'grace'>): Kind<T, B> {
  return {
    ...kind,
    isReportOnly: true,
    grace: { ms: 0, guarded: false },
    judge(item, context) {
      const assessment = kind.judge(item, context);
      const found = `${assessment.reason} ${why}`;
      const isLeftOver = assessment.checks.every(({ verdict }) => verdict === undefined);
      const last = { check: 'Report only', source: 'flotsam', ...objection('blocked', isLeftOver ? found : why) };
      return { ...assessment, checks: [...assessment.checks, last], isStuck: true };
    },
    nextWrite() {
      throw new Error(`Flotsam has no write for ${kind.plural}.`);
    },
  };
}
