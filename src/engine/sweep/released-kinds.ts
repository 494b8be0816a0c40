import { refOf } from '../../common/ids.ts';
import { nextStep, type Notice } from '../../common/next-step.ts';
import { withDependents } from './order.ts';
import type { Plan } from './plan.ts';
import type { StoredResult } from './result.ts';

/** What scripts written for the first release expect to be swept. Never add to it. */
const RELEASED_KINDS: ReadonlySet<string> = new Set([
  'azure-nic',
  'azure-vm',
  'azure-disk',
  'azure-public-ip',
  'node-lease',
  'gce-neg',
  'svcneg',
  'aws-instance',
  'aws-eni',
  'aws-volume',
  'restore-node-finalizer',
  'delete-nodeless-claim',
  'finish-claim',
  'remove-stale-node',
  'neg-finalizer',
]);

export function isReleasedKind(name: string): boolean {
  return RELEASED_KINDS.has(name);
}

/** The plan for a sweep that asks nobody. An upgrade never widens a script, so a later kind goes only if it is named. */
export function withoutLaterKinds(plan: Plan, namedKinds: readonly string[]): { plan: Plan; notices: Notice[] } {
  const isAllowed = ({ kind }: { kind: string }): boolean => isReleasedKind(kind) || namedKinds.includes(kind);
  const fix = 'Name the kind, or ask for all kinds.';
  const later = plan.items.filter((item) => !isAllowed(item));
  const dropped = withDependents(plan.items, (item) => !isAllowed(item));
  const skipped = [...dropped].map((item): StoredResult => ({
    ...refOf(item),
    outcome: 'skipped',
    verdict: isAllowed(item) ? 'blocked' : item.verdict,
    reason: `A later release added ${isAllowed(item) ? 'the kind of what holds it' : 'its kind'}, so an unattended sweep leaves it alone.`,
    fix,
  }));
  return {
    plan: { ...plan, items: plan.items.filter((item) => !dropped.has(item)), skipped: [...skipped, ...plan.skipped] },
    notices: [...new Set(later.map(({ kind }) => kind))].map((kind) =>
      nextStep(`A later release added ${kind}, so an unattended sweep leaves it alone. ${fix}`, {
        type: 'set-options',
        options: { kind },
      }),
    ),
  };
}
