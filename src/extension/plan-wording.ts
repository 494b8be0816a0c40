import { placedName, type Named } from '../common/ids.ts';
import { sentenceOf } from '../common/next-step.ts';
import { listed } from '../common/text.ts';
import type { Confirmation } from '../engine/sweep/approval.ts';
import type { StoredResult } from '../engine/sweep/result.ts';
import type { PreparedPlan, TargetInfo } from '../protocol/messages.ts';
import { plainText } from '../report/escape.ts';
import { withSnapshots } from '../report/views/backups.ts';
import { describeKeptBySnapshot, describeTyping, planView } from '../report/views/plan.ts';
import { describeMissingAccess } from '../report/views/results.ts';
import { describeGraces } from '../report/views/teardown.ts';
import { targetFacts, titleOf } from '../report/wording.ts';
import { describeRefused } from './refusals.ts';

const NAMES_SHOWN = 5;
const DIGEST_SHOWN = 16;

export interface PlanWording {
  verb: 'Delete' | 'Repair';
  question: string;
  detail: string;
}

/** What the confirmation says: how many of what, where, and everything that goes with them. */
export function describePlan(target: TargetInfo, prepared: PreparedPlan, confirmation: Confirmation): PlanWording {
  const { plan, digest, kinds, missingAccess, basis } = prepared;
  const cluster = clusterTornDown(prepared);
  const { items } = plan;
  const { verb, what, alsoDeletes, gains } = planView(items, kinds);
  const only = items.length === 1 ? items[0] : undefined;

  const { canSnapshot, cannotSnapshot, snapshotCosts } = confirmation;
  const going = items.filter((item) => !cannotSnapshot.some(({ id }) => id === item.id));
  const undoing = canSnapshot.length > 0 ? 'Only what has a snapshot can be brought back.' : 'This cannot be undone.';
  const refused = plan.skipped.filter((result) => result.refused);

  const paragraphs = [
    targetFacts(target.target, target.cloud).map(([label, value]) => `${label}: ${value}`),
    only ? [`${placedName(only)}: ${only.reason}`, ...only.notes] : [namesOf(items)],
    alsoDeletes ? [`${alsoDeletes}: ${namesOf(items.flatMap((item) => item.takes))}.`] : [],
    canSnapshot.length > 0 ? describeChoice(gains, planView(withSnapshots(going, snapshotCosts), kinds).gains) : gains,
    describeKeptBySnapshot(confirmation),
    describeRefused(refused),
    describeMissingAccess(missingAccess).map(({ problem }) => problem),
    cluster === undefined
      ? []
      : [...describeStaying(plan.skipped), ...(basis?.notices ?? []).map((each) => sentenceOf(each))],
    describeTyping(confirmation, cluster),
    // The dialog cannot break so long a word, and the panel shows all of it.
    [`Plan digest: ${digest.slice(0, DIGEST_SHOWN)}…`],
    [
      `${only ? 'It' : 'Each'} is checked again first. ` +
        (target.demo ? 'This is the demo: nothing real changes.' : undoing),
    ],
  ];

  return {
    verb,
    question: plainText(`${verb} ${what} in ${titleOf(target)}?`),
    detail: paragraphs
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.map(plainText).join('\n'))
      .join('\n\n'),
  };
}

/** The name that confirms the plan, if it is a teardown. */
export function clusterTornDown({ purpose, plan }: PreparedPlan): string | undefined {
  return purpose === 'teardown' ? plan.target.retiredCluster : undefined;
}

function describeStaying(skipped: readonly StoredResult[]): string[] {
  if (skipped.length === 0) return [];
  return [`The cluster also left these, which stay: ${namesOf(skipped)}.`, describeGraces(skipped) ?? []].flat();
}

function describeChoice(without: readonly string[], withSnapshot: readonly string[]): string[] {
  const shared = without.filter((gain) => withSnapshot.includes(gain));
  const rest = (gains: readonly string[]): string => gains.filter((gain) => !shared.includes(gain)).join(' ');
  return rest(without)
    ? [...shared, `Without a snapshot: ${rest(without)}`, `With one: ${rest(withSnapshot)}`]
    : shared;
}

function namesOf(resources: readonly Named[]): string {
  return listed(resources.map(placedName), NAMES_SHOWN);
}
