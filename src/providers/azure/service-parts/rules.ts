import { valueOf } from '../../../engine/model/facts.ts';
import type { Assessment } from '../../../engine/model/kind.ts';
import { clear, objection } from '../../../engine/model/verdict.ts';
import {
  balancingRules,
  frontends,
  loadBalancers,
  probes,
  type BalancingRule,
  type Probe,
} from '../descriptors/service-networking.ts';
import { removeRules } from '../frontend.ts';
import { sameName } from '../id.ts';
import { assessAsPartOf, probesOnlyOf } from './frontend.ts';
import {
  assessOwnUid,
  checkBalancer,
  describePart,
  isLeftOver,
  PART_KINDS,
  partKind,
  type PartContext,
} from './kind.ts';

export const azureBalancingRule = partKind({
  name: PART_KINDS.rule,
  singular: 'load balancer rule',
  plural: 'load balancer rules',
  candidates: balancingRules,
  describe: (rule, target) => describePart(PART_KINDS.rule, rule, target),
  judge: assessRule,
});

export const azureProbe = partKind({
  name: PART_KINDS.probe,
  singular: 'probe',
  plural: 'probes',
  candidates: probes,
  describe: (probe, target) => describePart(PART_KINDS.probe, probe, target),
  judge: assessProbe,
});

function assessRule(rule: BalancingRule, context: PartContext): Assessment {
  const { facts, target } = context;
  const own = assessOwnUid(rule, checkBalancer(rule.outer, context), facts);
  if (!isLeftOver(own)) return own;
  const frontend = valueOf(facts.byId(frontends, rule.properties.frontendIPConfiguration?.id ?? ''));
  const whole = frontend && assessAsPartOf(frontend, context);
  if (whole && isLeftOver(whole)) return { ...whole, checks: own.checks, reason: own.reason };

  const itsProbes = probesOnlyOf([rule], facts);
  return {
    ...own,
    // What could not be read may have to go first.
    checks: [...own.checks, ...(whole?.checks.filter(({ verdict }) => verdict === 'unknown') ?? [])],
    reason: `${own.reason} Its frontend ${frontend?.name ?? ''} stays.`,
    protectedWith: itsProbes.map((probe) => describePart(PART_KINDS.probe, probe, target)),
    release: removeRules([rule], itsProbes),
  };
}

function assessProbe(probe: Probe, context: PartContext): Assessment {
  const { facts, target } = context;
  const { outer } = probe;
  const own = assessOwnUid(probe, checkBalancer(outer, context), facts);
  if (!isLeftOver(own)) return own;
  const using = outer.properties.loadBalancingRules
    .filter((rule) => sameName(rule.properties.probe?.id, probe.id))
    .map((rule) => ({ ...rule, outer }));
  const assessed = using.map((rule) => ({ rule, ...assessRule(rule, context) }));
  const live = assessed.find(({ checks }) => checks.some(({ verdict }) => verdict && verdict !== 'unknown'));
  const answer = live ? objection('in-use', `Rule ${live.rule.name} uses it.`) : clear('No live rule uses it.');
  const checks = [
    ...own.checks,
    { check: 'Rules', source: loadBalancers.name, ...answer },
    ...assessed.flatMap((each) => each.checks.filter(({ verdict }) => verdict === 'unknown')),
  ];
  const protectedWith = using.map((rule) => describePart(PART_KINDS.rule, rule, target));
  const [only, another] = assessed;
  if (only && !another) {
    const { id, name } = only.rule;
    const partOf = only.partOf ?? { kind: PART_KINDS.rule, id, name };
    return {
      ...only,
      checks,
      reason: own.reason,
      partOf,
      protectedWith: [...protectedWith, ...(only.protectedWith ?? [])],
    };
  }
  return { ...own, checks, protectedWith, release: removeRules(using, [probe]) };
}
