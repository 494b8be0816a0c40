import type { Assessment, Kind, RuleContext } from './kind.ts';
import { checkProtection, type Policy } from './policy.ts';
import { sightingTime } from './read.ts';
import type { Resource } from './resource.ts';
import type { Item } from './source.ts';
import { formatDuration, latest } from './time.ts';
import { clear, decidingCheck, objection, type Check, type Verdict } from './verdict.ts';

/** The user's `--grace`, with the kinds that they named beside it. */
export interface GraceOverride {
  ms: number;
  namedKinds: readonly string[];
}

export interface Standards {
  policy: Policy;
  grace?: GraceOverride;
  /** When this unique id was first seen. Asked only where the service gives no time. */
  firstSeenAt(uid: string, now: number): number;
}

export interface Judgement extends Omit<Assessment, 'lastActiveAt' | 'protectedWith'> {
  kind: Kind;
  resource: Resource;
  verdict: Verdict;
  /** Set when only its grace keeps it from being an orphan. */
  ripensAt?: number;
}

/** The one rule: scans and re-checks both get their verdicts here. */
export function judge(
  kind: Kind,
  item: Item,
  resource: Resource,
  context: RuleContext,
  standards: Standards,
): Judgement {
  const assessment = kind.judge(item, context);
  const checks = [
    checkProtection(resource, standards.policy),
    ...checkExtendedProtection(assessment.protectedWith ?? [], standards.policy),
    ...assessment.checks,
    ...checkTaken(assessment.takes ?? [], standards.policy),
    ...checkRetirement(context),
  ];

  let ripensAt: number | undefined;
  const before = decidingCheck(checks)?.verdict;
  if (before === undefined || before === 'blocked' || before === 'review') {
    const grace = checkGrace(graceMs(kind, standards.grace), resource, assessment, context, standards);
    checks.push(grace.check);
    if (before === undefined) ripensAt = grace.endsAt;
  }

  const deciding = decidingCheck(checks);
  const verdict = deciding?.verdict ?? 'orphan';
  const reason = deciding?.found ?? assessment.reason;
  // Named one by one: spreading objects of many shapes is several times slower.
  const { takes, partOf, chain, notes } = assessment;
  return { kind, resource, checks, verdict, reason, ripensAt, takes, partOf, chain, notes };
}

function graceMs({ name, grace }: Kind, override: GraceOverride | undefined): number {
  if (!override) return grace.ms;
  return grace.guarded && !override.namedKinds.includes(name) ? Math.max(grace.ms, override.ms) : override.ms;
}

function checkExtendedProtection(others: readonly Resource[], policy: Policy): Check[] {
  return others.flatMap((other) => {
    const check = checkProtection(other, policy);
    return check.verdict
      ? [{ ...check, found: `It belongs with the protected ${other.kind} ${other.name}. ${check.found}` }]
      : [];
  });
}

function checkTaken(takes: readonly Resource[], policy: Policy): Check[] {
  return takes.flatMap((taken) => {
    const { verdict, found, source } = checkProtection(taken, policy);
    if (!verdict) return [];
    const held = `Deleting it would take the protected ${taken.name} with it. ${found} Detach that, or lift its protection.`;
    return [{ check: 'Goes with it', source, ...objection('blocked', held) }];
  });
}

function checkRetirement({ target }: RuleContext): Check[] {
  if (target.retiredCluster === undefined) return [];
  const found = `You declared cluster ${target.retiredCluster} retired, which Flotsam cannot verify.`;
  return [{ check: 'Cluster', source: 'options', ...objection('review', found) }];
}

function checkGrace(
  grace: number,
  resource: Resource,
  { lastActiveAt }: Assessment,
  { now, facts }: RuleContext,
  standards: Standards,
): { check: Check; endsAt?: number } {
  const given = latest(resource.createdAt, lastActiveAt);
  const since = given ?? standards.firstSeenAt(resource.uid ?? resource.id, sightingTime(now, facts));
  const event = given === undefined ? 'First seen' : given === resource.createdAt ? 'Created' : 'Last active';
  const age = `${event} ${formatDuration(now - since)} ago`;
  const heading = { check: 'Grace', source: given === undefined ? 'first-seen' : 'clock' };

  const endsAt = since + grace;
  if (now >= endsAt) return { check: { ...heading, ...clear(`${age}, past the grace of ${formatDuration(grace)}.`) } };
  const tooNew = `${age}, too new to judge: look again in ${formatDuration(endsAt - now)}.`;
  return { check: { ...heading, ...objection('in-flight', tooNew) }, endsAt };
}
