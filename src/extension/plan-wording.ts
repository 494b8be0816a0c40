import type { KindInfo } from '../engine/model/kind.ts';
import type { Plan } from '../engine/sweep/plan.ts';
import { holdingsOf } from '../engine/scan/summary.ts';
import { counted, listed } from '../common/text.ts';
import type { PreparedPlan, TargetInfo } from '../protocol/messages.ts';
import { plainText } from '../report/escape.ts';
import { countByKind, describeHold, formatTotalCost, targetFacts } from '../report/wording.ts';

const NAMES_SHOWN = 5;
const DIGEST_SHOWN = 16;

export interface PlanWording {
  verb: 'Delete' | 'Repair';
  question: string;
  detail: string;
}

export function isRepair(plan: Plan, kinds: readonly KindInfo[]): boolean {
  return plan.items.every((item) => kinds.some((kind) => kind.name === item.kind && kind.isRepair));
}

/** What the confirmation says: how many of what, where, and everything that goes with them. */
export function describePlan(target: TargetInfo, { plan, digest, kinds, missingAccess }: PreparedPlan): PlanWording {
  const { items } = plan;
  const verb = isRepair(plan, kinds) ? 'Repair' : 'Delete';
  const only = items.length === 1 ? items[0] : undefined;
  const holdings = holdingsOf(items);
  const taken = items.flatMap((item) => item.takes);
  const refused = plan.skipped.filter((result) => result.refused);
  const reviewed = items.filter((item) => item.verdict === 'review').length;

  const paragraphs = [
    targetFacts(target.target, target.cloud).map(([label, value]) => `${label}: ${value}`),
    only ? [`${only.name}: ${only.reason}`, ...only.notes] : [namesOf(items)],
    taken.length > 0 ? [`Also deletes ${countByKind(taken, kinds)}: ${namesOf(taken)}.`] : [],
    holdings.subnets.map((hold) => `Frees ${describeHold(hold)}.`),
    holdings.cost.priced > 0 ? [`Saves an estimated ${formatTotalCost(holdings)} a month at list prices.`] : [],
    refused.length > 0 ? [`Left alone, because it may not be deleted: ${namesOf(refused)}.`] : [],
    missingAccess.map(({ check, found }) => `You may lack a permission. ${check}: ${found}`),
    reviewed > 0
      ? [
          `You will be asked to type the name of ${counted(reviewed, 'resource')} that may hold data or not be this cluster's.`,
        ]
      : [],
    // The dialog cannot break so long a word, and the panel shows all of it.
    [`Plan digest: ${digest.slice(0, DIGEST_SHOWN)}…`],
    [
      `${only ? 'It' : 'Each'} is checked again first. ` +
        (target.demo ? 'This is the demo: nothing real changes.' : 'This cannot be undone.'),
    ],
  ];
  const what = verb === 'Repair' ? namesOf(items) : countByKind(items, kinds);
  return {
    verb,
    question: plainText(`${verb} ${what} in ${target.label}?`),
    detail: paragraphs
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.map(plainText).join('\n'))
      .join('\n\n'),
  };
}

function namesOf(resources: readonly { name: string }[]): string {
  return listed(
    resources.map(({ name }) => name),
    NAMES_SHOWN,
  );
}
