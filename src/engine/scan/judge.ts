import { placedName } from '../../common/ids.ts';
import { sentenceOf } from '../../common/next-step.ts';
import { formatDuration, latest } from '../../common/time.ts';
import type { Question } from '../model/facts.ts';
import type { Assessment, Kind, RuleContext } from '../model/kind.ts';
import { checkProtection, type Policy } from '../model/policy.ts';
import { isPartOfCreation, withTakenSubnets, type Resource } from '../model/resource.ts';
import type { Gap, Item } from '../model/source.ts';
import { nameSubnets } from '../model/subnet-names.ts';
import { clear, decidingCheck, objection, type Check, type Verdict } from '../model/verdict.ts';
import { lastingHold, pendingOf, withHoldersGone, withLastingHold, type Pending } from './pending.ts';
import { checkAbsences } from './questions.ts';
import { sightingTime } from './read.ts';

/** The user's `--grace`, with the kinds that they named beside it. */
export interface GraceOverride {
  ms: number;
  namedKinds: readonly string[];
}

export interface JudgeSettings {
  policy: Policy;
  grace?: GraceOverride;
  /** When this unique id was first seen. Asked only where the service gives no time. */
  firstSeenAt(uid: string, now: number): number;
  /** When a scan last saw it in use: by unique id for what is irreplaceable, or by a key of a rule's own. */
  lastUsedAt?: (key: string) => number | undefined;
  /** Set when `lastUsedAt` cannot answer. Whatever would ask it is then `unknown`. */
  lastUsedGap?: Gap;
}

/** How a re-check stands to the items that came before its own. */
export interface Succession {
  /** It was its holders' own part, and this sweep has deleted them. */
  wasHoldersOwn?: boolean;
  /** In a dry run, the holders that would have gone by now, by `idKey`. */
  assumedGone?: ReadonlySet<string>;
}

export interface Judgement extends Omit<
  Assessment,
  'isUndated' | 'grace' | 'namespace' | 'placement' | 'isHoldersOwn' | 'isShared'
> {
  kind: Kind;
  resource: Resource;
  verdict: Verdict;
  /** Set when only its grace keeps it from being an orphan. */
  ripensAt?: number;
  /** With `ripensAt`: the last sign of life, which that grace runs from. Left out where nothing dates it. */
  quietSince?: number;
  pending?: Pending;
  /** What must be read to tell whether the policy protects it. */
  policyQuestion?: Question;
  /** How it was judged before it took its holders' verdict. */
  alone?: Judgement;
}

/** The one rule: scans and re-checks both get their verdicts here. */
export function judge(
  kind: Kind,
  item: Item,
  described: Resource,
  context: RuleContext,
  settings: JudgeSettings,
  { wasHoldersOwn = false, assumedGone }: Succession = {},
): Judgement {
  const { facts, binding, target, now, predecessors } = context;
  let forgotten = described.isIrreplaceable ? settings.lastUsedGap : undefined;
  const lastUsedAt = (key: string): number | undefined => {
    forgotten = settings.lastUsedGap;
    return settings.lastUsedAt?.(key);
  };
  const assessment = kind.judge(item, {
    facts,
    binding,
    target,
    now,
    predecessors,
    createdAt: described.createdAt,
    lastUsedAt,
  });
  const placed = assessment.placement ? { ...described, ...assessment.placement } : described;
  const named = nameSubnets(withNamespace(placed, assessment.namespace), assessment.takes, settings.policy, facts);
  const { resource, takes } = named;
  const asked = checkAbsences(assessment.absences ?? [], facts);
  const checks = [
    checkProtection(withTakenSubnets(resource, takes), settings.policy),
    ...(named.doubt ? [named.doubt.check] : []),
    ...checkExtendedProtection(assessment.protectedWith ?? [], settings.policy),
    ...(assumedGone ? withHoldersGone(assessment.checks, assumedGone) : assessment.checks),
    ...asked.checks,
    ...checkForgotten(forgotten),
    ...checkTaken(kind, takes ?? [], settings.policy),
    ...checkRetirement(context),
  ];

  let ripening: GraceCheck | undefined;
  let pending: Pending | undefined;
  const before = decidingCheck(checks)?.verdict;
  if (before === undefined || (before === 'blocked' && !assessment.isStuck) || before === 'review') {
    const { lastActiveAt, isUndated } = assessment;
    const isPart = wasHoldersOwn || (assessment.isHoldersOwn === true && checks.some(({ heldBy }) => heldBy));
    const grace = checkGrace(
      graceMs({ name: kind.name, grace: assessment.grace ?? kind.grace }, settings.grace),
      resource,
      { lastActiveAt, isUndated, isPart },
      context,
      settings,
    );
    pending = pendingOf(checks, assessment, grace.endsAt);
    checks.push(grace.check);
    if (before === undefined) ripening = grace;
  }

  const deciding = decidingCheck(checks);
  const verdict = deciding?.verdict ?? 'orphan';
  const reason =
    (deciding && kind.tellsAllHolds ? withLastingHold(deciding, checks) : deciding?.found) ?? assessment.reason;
  const isHeld = verdict === 'blocked' || (verdict === 'in-flight' && kind.tellsAllHolds && lastingHold(checks));
  // Named one by one: spreading objects of many shapes is several times slower.
  const { protectedWith, partOf, chain, notes, absences, questions, isStuck, leak, lastActiveAt } = assessment;
  const retained = verdict === 'in-use' ? assessment.retained : undefined;
  const gap = verdict === 'unknown' ? (assessment.gap ?? asked.gap ?? forgotten ?? named.doubt?.gap) : undefined;
  return {
    kind,
    resource,
    checks,
    verdict,
    reason,
    lastActiveAt,
    ripensAt: ripening?.endsAt,
    quietSince: ripening?.quietSince,
    pending,
    release: isHeld || retained ? assessment.release : undefined,
    isStuck,
    retained,
    leak,
    takes,
    protectedWith,
    partOf,
    chain,
    notes,
    absences,
    questions,
    policyQuestion: named.question,
    gap,
  };
}

/** It has no owner, and will be an orphan unless one turns up. */
export function isInGrace({ verdict, ripensAt }: Judgement): boolean {
  return verdict === 'in-flight' && ripensAt !== undefined;
}

/** Whether an answer to its questions could matter: nothing has shown it to be in use or another's. */
export function isInQuestion({ checks }: Judgement): boolean {
  return !checks.some(({ verdict }) => verdict === 'in-use' || verdict === 'foreign');
}

function withNamespace(resource: Resource, namespace: string | undefined): Resource {
  const { otherNamespaces = [] } = resource;
  if (namespace === undefined || [resource.namespace, ...otherNamespaces].includes(namespace)) return resource;
  // A volume that was bound again belongs to both its maker and its user.
  return resource.namespace === undefined
    ? { ...resource, namespace }
    : { ...resource, otherNamespaces: [...otherNamespaces, namespace] };
}

export function graceMs({ name, grace }: Pick<Kind, 'name' | 'grace'>, override: GraceOverride | undefined): number {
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

function checkTaken({ isMachine, isRepair }: Kind, takes: readonly Resource[], policy: Policy): Check[] {
  return takes.flatMap((taken) => {
    const { verdict, found, source } = checkProtection(taken, policy);
    if (!verdict) return [];
    const advice = isMachine && !isRepair ? 'Detach that, or lift its protection.' : 'Lift that protection first.';
    const held = `Deleting it would take the protected ${placedName(taken)} with it. ${found} ${advice}`;
    return [{ check: 'Also deletes', source, ...objection('blocked', held) }];
  });
}

function checkForgotten(gap: Gap | undefined): Check[] {
  return gap
    ? [{ check: 'Grace', source: 'last-used', ...objection('unknown', `${gap.error} ${sentenceOf(gap.fix)}`) }]
    : [];
}

function checkRetirement({ target }: RuleContext): Check[] {
  if (target.retiredCluster === undefined) return [];
  const found = `You declared cluster ${target.retiredCluster} retired, which Flotsam cannot verify.`;
  return [{ check: 'Cluster', source: 'options', ...objection('review', found) }];
}

interface GraceCheck {
  check: Check;
  /** Set while it lasts. */
  endsAt?: number;
  quietSince?: number;
}

function checkGrace(
  grace: number,
  resource: Resource,
  { lastActiveAt, isUndated, isPart }: Pick<Assessment, 'lastActiveAt' | 'isUndated'> & { isPart: boolean },
  { now, facts }: RuleContext,
  settings: JudgeSettings,
): GraceCheck {
  const uid = resource.uid ?? resource.id;
  const given = latest(resource.createdAt, resource.changedAt, lastActiveAt);
  const seenAt = given === undefined || isUndated ? settings.firstSeenAt(uid, sightingTime(now, facts)) : undefined;
  const usedAt = resource.isIrreplaceable ? settings.lastUsedAt?.(uid) : undefined;
  // The sighting is kept all the same, for a sweep that ends between its holders and it.
  const since = latest(given, isPart && given === undefined ? undefined : seenAt, usedAt);
  if (since === undefined) {
    return {
      check: {
        check: 'Grace',
        source: 'clock',
        ...clear('It has no time of its own, and goes by that of its holder.'),
      },
    };
  }
  const told = since === lastActiveAt && isPartOfCreation(since, resource.createdAt) ? resource.createdAt : since;
  const [event, source] = originOf(told, { usedAt, seenAt }, resource);
  const age = `${event} ${formatDuration(now - told)} ago`;
  const heading = { check: 'Grace', source };

  const endsAt = since + grace;
  if (now >= endsAt) return { check: { ...heading, ...clear(`${age}, past the grace of ${formatDuration(grace)}.`) } };
  const left = formatDuration(endsAt - now);
  const tooNew =
    since === seenAt && given === undefined
      ? `${age}, too new to judge: it has no creation time, so scan again in ${left}.`
      : `${age}, too new to judge: look again in ${left}.`;
  return {
    check: { ...heading, ...objection('in-flight', tooNew) },
    endsAt,
    quietSince: since === seenAt ? undefined : since,
  };
}

function originOf(
  since: number,
  { usedAt, seenAt }: { usedAt?: number; seenAt?: number },
  { createdAt, changedAt }: Resource,
): [event: string, source: string] {
  if (since === usedAt) return ['Last seen in use', 'last-used'];
  if (since === seenAt) return ['First seen', 'first-seen'];
  if (since === createdAt) return ['Created', 'clock'];
  return [since === changedAt ? 'Last changed' : 'Last active', 'clock'];
}
