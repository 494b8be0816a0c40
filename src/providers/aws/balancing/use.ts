// Whether a load balancer is in use. Its groups ask too, since that tells whether it uses them or only holds them.
import { counted, listed } from '../../../common/text.ts';
import { checkGaps, valueOf, type Index } from '../../../engine/model/facts.ts';
import type { Witness } from '../../../engine/model/kind.ts';
import type { Source } from '../../../engine/model/source.ts';
import { clear, decidingCheck, heldBy, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { targetHealth, type Health } from '../descriptors/elb-details.ts';
import { loadBalancers, type Balancer } from '../descriptors/load-balancer.ts';
import { targetGroups, type TargetGroup } from '../descriptors/target-group.ts';
import { askAbout, combined, isSettled, untilSettled, type Context, type Findings } from './findings.ts';
import { signOfHandiwork } from './handiwork.ts';
import { marksOfBalancer, type Marks } from './marks.ts';
import { OWNER_WITNESSES } from './owners.ts';
import { checkWhose } from './ownership.ts';
import { checkReferrers, SHOWING_HOST, type Referrers } from './referrers.ts';

/** Draining is `draining` or `unhealthy.draining`. */
const SERVING = /^(healthy|initial|InService|(unhealthy\.)?draining)$/;

export const USE_WITNESSES: readonly Witness<unknown>[] = [
  { source: loadBalancers },
  { source: targetGroups },
  ...OWNER_WITNESSES,
];

/** Those, and the sources of these searches, each once. */
export function withWitnesses(searched: readonly Referrers[]): Witness<unknown>[] {
  const further = new Set<Source>(searched.map(({ source }) => source));
  for (const { source } of USE_WITNESSES) further.delete(source);
  return [...USE_WITNESSES, ...[...further].map((source) => ({ source }))];
}

const groupsByBalancer: Index<TargetGroup> = { source: targetGroups, keysOf: (group) => group.LoadBalancerArns };

export function checkUse(balancer: Balancer, context: Context): Findings {
  // First, because the controller's name for the cluster can be wrong while its load balancer serves.
  const shown = checkShown(balancer, context);
  if (isSettled(shown)) return shown;
  const subject = {
    source: loadBalancers,
    resource: balancer,
    marks: marksOfBalancer(balancer),
    doubtOf: () => signOfHandiwork(balancer),
  };
  return untilSettled(
    () => checkWhose(subject, context),
    () => shown,
    () => checkTargets(balancer, context),
  );
}

function checkShown({ DNSName }: Balancer, { facts, binding }: Context): Findings {
  if (binding.retired !== undefined) return { checks: [] };
  return checkReferrers(facts, {
    check: 'DNS name',
    among: SHOWING_HOST,
    keys: [DNSName.toLowerCase()],
    found: 'shows its DNS name as its address.',
    missing: 'No Ingress, Service or Gateway shows its DNS name as its address.',
  });
}

function checkTargets(balancer: Balancer, context: Context): Findings {
  const { facts } = context;
  const isClassic = balancer.LoadBalancerArn === undefined;
  const unread = isClassic ? [] : checkGaps('Targets', facts, [targetGroups]);
  if (unread.length > 0) return { checks: unread };
  const ids = isClassic
    ? [balancer.id]
    : (valueOf(facts.byKey(groupsByBalancer, balancer.id)) ?? []).map(({ id }) => id);
  return askAbout({ check: 'Targets', source: targetHealth, ids }, context, (health) => [answerTargets(health)]);
}

export function isServing({ state = '' }: Health['targets'][number]): boolean {
  return SERVING.test(state);
}

function answerTargets(health: readonly Health[]): Answer {
  const targets = health.flatMap((each) => each.targets);
  const serving = targets.filter(isServing);
  if (serving.length === 0) return clear(targets.length > 0 ? 'None of its targets is healthy.' : 'It has no targets.');
  const named = listed(serving.map(({ id, state = '' }) => `${id} (${state})`));
  return objection('in-use', `It sends traffic to ${counted(serving.length, 'target')}: ${named}.`);
}

/** What the load balancers that have a group make of it. `isOwn` tells whether one was made for the same owner. */
export function checkHolders(
  holders: readonly Balancer[],
  isOwn: (holder: Marks) => boolean,
  context: Context,
): Findings {
  const parts = holders.map((listedHolder) => {
    const gone = context.predecessors?.find(({ item }) => item.id === listedHolder.id)?.item as Balancer | undefined;
    const holder = gone ?? listedHolder;
    const marks = marksOfBalancer(holder);
    // A re-check lists holders without their tags. There, one that the sweep did not clear keeps the group anyway.
    const use = gone || !holder.Tags ? undefined : checkUse(holder, context);
    const check = checkHolder(holder, gone ? 'held' : use);
    return { checks: [check], questions: use?.questions, gap: use?.gap, isOwn: marks !== undefined && isOwn(marks) };
  });
  return { ...combined(parts), isHoldersOwn: parts.length > 0 && parts.every((part) => part.isOwn) };
}

function checkHolder({ id, LoadBalancerName: name }: Balancer, use: Findings | 'held' | undefined): Check {
  const heading = { check: 'Load balancer', source: loadBalancers.name };
  if (use === undefined || (use !== 'held' && isSettled(use))) {
    return { ...heading, ...objection('in-use', `Load balancer ${name} uses it.`) };
  }
  const doubt = use === 'held' ? undefined : decidingCheck(use.checks);
  if (doubt?.verdict === 'unknown') {
    return { ...heading, ...objection('unknown', `Load balancer ${name} has it, and may be in use. ${doubt.found}`) };
  }
  return {
    ...heading,
    ...heldBy(id, `Load balancer ${name} holds it, and looks abandoned itself. Delete that first.`),
  };
}
