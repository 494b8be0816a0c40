import { sentenceOf } from '../../common/next-step.ts';
import { formatDuration, latest, MINUTE, parseTime } from '../../common/time.ts';
import { ask, valueOf, type Facts, type Index, type Lookup } from '../../engine/model/facts.ts';
import { linkTo, type Assessment, type Link, type RuleContext, type Witness } from '../../engine/model/kind.ts';
import { clear, objection, type Check } from '../../engine/model/verdict.ts';
import { unhealthiness } from './live-nodes.ts';
import { absenceNamed, claimNamed, claimsOfMachine, NODE_POOL_LABEL, nodesOfMachine } from './lookups.ts';
import { checkMachineData, type MachineVolumes } from './machine-data.ts';
import { isTrue } from './object.ts';
import { checkOwnKarpenter } from './own-karpenter.ts';
import { checkBoundPods, signsOfLife, type SignsOfLife } from './signs-of-life.ts';
import { nodeClaims, nodeLeases, nodes, type KubeNode, type NodeClaim } from './sources.ts';

/** The cluster's clock and the cloud's need not agree on which of two close events came first. */
const CLOCK_SKEW_MS = 2 * MINUTE;

/** A cloud machine, in the terms that the cluster could know it by. */
export interface MachineIdentity extends MachineVolumes {
  providerId: string;
  nodePool?: string;
  /** Where its name or a tag says which NodeClaim it was made for. */
  claimName?: string;
  /** The names that its kubelet might register under, the likeliest first. They can only ever save it. */
  nodeNames: readonly (string | undefined)[];
  createdAt?: number;
}

export type MachineOwners = Omit<Assessment, 'reason'>;

export const MACHINE_WITNESSES: readonly Witness<unknown>[] = [
  { source: nodeLeases, isAskedByName: true },
  { source: nodeClaims, isAskedByName: true },
  { source: nodes, isAskedByName: true },
];

const launchingByPool: Index<NodeClaim> = {
  source: nodeClaims,
  keysOf: ({ status, metadata }) => (status.providerID ? undefined : metadata.labels[NODE_POOL_LABEL] || UNKNOWN_POOL),
};

/** Not a valid NodePool name. A claim without the label could be any pool's. */
const UNKNOWN_POOL = '*';

/** The cluster's half of the rule for a machine, the same on every cloud. */
export function checkMachineOwners(machine: MachineIdentity, context: RuleContext): MachineOwners {
  const { facts, endedOwner } = context;
  const claim = claimOf(machine, facts, endedOwner);
  const owner = valueOf(claim);
  const joined = nodesOfMachine(facts, machine.providerId);
  const life = signsOfLife(machine.providerId, [...machine.nodeNames, owner?.status.nodeName], context);
  const claimCheck = ask('NodeClaim', claim, {
    found: (each) =>
      each.id === endedOwner ? clear('Its NodeClaim goes with it.') : objection('in-use', describeClaim(each, joined)),
    missing: () => clear('No NodeClaim owns it.'),
    absent: () => objection('review', 'The NodeClaim API is not installed, so nothing shows who owns this machine.'),
  });
  const owners = {
    checks: [claimCheck, ...life.checks],
    lastActiveAt: latest(life.lastActiveAt, parseTime(owner?.status.lastPodEventTime)),
    protectedWith: life.protectedWith,
    chain: [
      ...nodePoolLink(machine.nodePool),
      linkTo('NodeClaim', owner?.metadata.name ?? machine.claimName ?? '', claim),
      linkTo('Node', valueOf(joined)?.[0].metadata.name ?? machine.nodeNames[0] ?? '', joined),
    ],
  };
  if (owners.checks.some(({ verdict }) => verdict === 'in-use')) return owners;

  const doubts = checkDoubts(machine, life, claim.state === 'missing', context);
  return {
    ...owners,
    ...doubts,
    checks: [...owners.checks, ...doubts.checks],
    notes: owner ? [] : (valueOf(joined) ?? []).map(describeLeftover),
  };
}

/** What else would make a machine that works look as if nothing owned it. */
function checkDoubts(
  machine: MachineIdentity,
  life: SignsOfLife,
  isUnclaimed: boolean,
  context: RuleContext,
): MachineOwners {
  const { facts, now, target } = context;
  const gap = unhealthiness(facts, now);
  if (gap)
    return {
      gap,
      checks: [
        { check: 'Cluster', source: nodes.name, ...objection('unknown', `${gap.error} ${sentenceOf(gap.fix)}`) },
      ],
    };

  const bound = checkBoundPods(life.names, facts, (found) =>
    objection('review', `${found} They may still be running.`),
  );
  // Nothing is deleted from files, so a machine that has no Node there does not call for a dump of every pod.
  const isMoot = target.mode === 'files' && life.nodes.length === 0 && bound.gap !== undefined;
  const karpenter = isUnclaimed ? checkOwnKarpenter(machine, facts, now) : undefined;
  const data = checkMachineData(machine, life, context);
  return {
    checks: [
      ...(isMoot ? [] : bound.checks),
      ...data.checks,
      ...(isUnclaimed ? checkLaunching(machine, facts, now) : []),
      ...(karpenter ? [karpenter.check] : []),
    ],
    absences: [...absenceNamed(facts, nodeClaims, machine.claimName), ...life.absences],
    questions: [...bound.questions, ...data.questions, ...(karpenter?.questions ?? [])],
    gap: (isMoot ? undefined : bound.gap) ?? data.gap,
  };
}

/** The top of a chain. NodePools are not read, so it only says which one the marks name. */
export function nodePoolLink(name: string | undefined): Link[] {
  return name ? [{ type: 'NodePool', name, state: 'named' }] : [];
}

/** Of several, one that a repair does not end. */
function claimOf({ providerId, claimName }: MachineIdentity, facts: Facts, endedOwner?: string): Lookup<NodeClaim> {
  const byProviderId = claimsOfMachine(facts, providerId);
  const byName = claimName === undefined ? undefined : claimNamed(facts, claimName);
  if (byProviderId.state !== 'found') return byName ?? byProviderId;
  const all = [...byProviderId.value, byName && valueOf(byName)];
  return { ...byProviderId, value: all.find((claim) => claim && claim.id !== endedOwner) ?? byProviderId.value[0] };
}

function describeClaim({ metadata, status }: NodeClaim, joined: Lookup<unknown>): string {
  if (metadata.deletionTimestamp) return `NodeClaim ${metadata.name} owns it and is being deleted.`;
  if (!status.providerID) return `NodeClaim ${metadata.name} is still launching it.`;
  if (joined.state === 'missing')
    return `NodeClaim ${metadata.name} has claimed it, but ${isTrue({ status }, 'Registered') ? 'its Node is gone' : 'it has not registered as a Node'}.`;
  return `NodeClaim ${metadata.name} owns it.`;
}

function describeLeftover({ metadata }: KubeNode): string {
  return `Its NotReady Node ${metadata.name} will be left behind. Once the machine is gone, diagnose the Node and repair it.`;
}

/** A claim gets its providerID only after the launch, so until then any newer machine of its pool could be its own. */
function checkLaunching({ nodePool, createdAt = Infinity }: MachineIdentity, facts: Facts, now: number): Check[] {
  const launching = [nodePool, UNKNOWN_POOL]
    .flatMap((pool) => valueOf(facts.byKey(launchingByPool, pool)) ?? [])
    .find((claim) => (parseTime(claim.metadata.creationTimestamp) ?? -Infinity) <= createdAt + CLOCK_SKEW_MS);
  if (!launching) return [];
  const { name, creationTimestamp } = launching.metadata;
  const age = formatDuration(now - (parseTime(creationTimestamp) ?? now));
  const found = `NodeClaim ${name} has been launching for ${age} and could own it: look again when it has launched or gone.`;
  return [{ check: 'Launching claims', source: nodeClaims.name, ...objection('in-flight', found) }];
}
