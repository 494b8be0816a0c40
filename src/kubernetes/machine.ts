import { ask, valueOf, type Facts, type Index, type Lookup } from '../engine/facts.ts';
import { linkTo, type Link, type Witness } from '../engine/kind.ts';
import type { Resource } from '../engine/resource.ts';
import { shellWord } from '../engine/text.ts';
import { formatDuration, latest, MINUTE, parseTime } from '../engine/time.ts';
import { clear, objection, type Answer, type Check } from '../engine/verdict.ts';
import {
  claimNamed,
  claimsOfMachine,
  isRenewing,
  leaseNamed,
  NODE_POOL_LABEL,
  nodeNamed,
  nodesOfMachine,
} from './lookups.ts';
import { isTrue, resourceOf } from './object.ts';
import { nodeClaims, nodeLeases, nodes, type KubeNode, type NodeClaim } from './sources.ts';

/** The cluster's clock and the cloud's need not agree on which of two close events came first. */
const CLOCK_SKEW_MS = 2 * MINUTE;

/** A cloud machine, in the terms that the cluster could know it by. */
export interface MachineIdentity {
  providerId: string;
  nodePool?: string;
  /** Where its name or a tag says which NodeClaim it was made for. */
  claimName?: string;
  /** The names that its kubelet might register under. They can only ever save it. */
  nodeNames: readonly string[];
  createdAt?: number;
}

export interface MachineOwners {
  checks: Check[];
  lastActiveAt?: number;
  /** Its Nodes: whoever marks one to be kept means the machine. */
  protectedWith: Resource[];
  /** NodePool, NodeClaim and Node. */
  chain: Link[];
  notes: string[];
}

export const MACHINE_WITNESSES: readonly Witness<unknown>[] = [
  { source: nodeLeases },
  { source: nodeClaims },
  { source: nodes },
];

const launchingByPool: Index<NodeClaim> = {
  source: nodeClaims,
  keysOf: ({ status, metadata }) => (status.providerID ? undefined : metadata.labels[NODE_POOL_LABEL] || UNKNOWN_POOL),
};

/** Not a valid NodePool name. A claim without the label could be any pool's. */
const UNKNOWN_POOL = '*';

/** The cluster's half of the rule for a machine, the same on every cloud. */
export function checkMachineOwners(machine: MachineIdentity, facts: Facts, now: number): MachineOwners {
  const claim = claimOf(machine, facts);
  const joined = nodesOfMachine(facts, machine.providerId);
  // A name that another machine's Node has taken over says nothing about this machine.
  const freeNames = machine.nodeNames.filter((name) => !valueOf(nodeNamed(facts, name))?.spec.providerID);
  const ownNodes = [...(valueOf(joined) ?? []), ...freeNames.flatMap((name) => valueOf(nodeNamed(facts, name)) ?? [])];
  const leases = [...ownNodes.map((node) => node.metadata.name), ...freeNames].flatMap(
    (name) => valueOf(leaseNamed(facts, name)) ?? [],
  );

  const answerLeases = (): Answer => {
    const renewing = leases.find((lease) => isRenewing(lease, now));
    if (!renewing) return clear('No kubelet renews a Lease for it.');
    return objection('in-use', `Its kubelet is alive: it renews Lease ${renewing.metadata.name}.`);
  };
  const answerNodes = (): Answer => describeNodes(ownNodes);

  return {
    checks: [
      ask('NodeClaim', claim, {
        found: (owner) => objection('in-use', describeClaim(owner, joined)),
        missing: () => clear('No NodeClaim owns it.'),
        absent: () =>
          objection('review', 'The NodeClaim API is not installed, so nothing shows who owns this machine.'),
      }),
      ask('Node', joined, { found: answerNodes, missing: answerNodes }),
      ask('Lease', facts.all(nodeLeases), { found: answerLeases, missing: answerLeases }),
      ...checkLaunching(machine, facts, now),
    ],
    lastActiveAt: latest(...leases.map((lease) => parseTime(lease.spec.renewTime))),
    protectedWith: ownNodes.map((node) => resourceOf('node', node)),
    chain: [
      ...nodePoolLink(machine.nodePool),
      linkTo('NodeClaim', valueOf(claim)?.metadata.name ?? machine.claimName ?? '', claim),
      linkTo('Node', valueOf(joined)?.[0].metadata.name ?? machine.nodeNames[0] ?? '', joined),
    ],
    notes: claim.state === 'found' ? [] : ownNodes.filter((node) => !isTrue(node, 'Ready')).map(describeLeftover),
  };
}

/** The top of a chain. NodePools are not read, so it only says which one the marks name. */
export function nodePoolLink(name: string | undefined): Link[] {
  return name ? [{ type: 'NodePool', name, state: 'named' }] : [];
}

function claimOf({ providerId, claimName }: MachineIdentity, facts: Facts): Lookup<NodeClaim> {
  const byProviderId = claimsOfMachine(facts, providerId);
  if (byProviderId.state === 'found') return { ...byProviderId, value: byProviderId.value[0] };
  return claimName === undefined ? byProviderId : claimNamed(facts, claimName);
}

function describeClaim({ metadata, status }: NodeClaim, joined: Lookup<unknown>): string {
  if (metadata.deletionTimestamp) return `NodeClaim ${metadata.name} owns it and is being deleted.`;
  if (!status.providerID) return `NodeClaim ${metadata.name} is still launching it.`;
  if (joined.state === 'missing')
    return `NodeClaim ${metadata.name} has claimed it, but it has not registered as a Node.`;
  return `NodeClaim ${metadata.name} owns it.`;
}

function describeNodes(ownNodes: readonly KubeNode[]): Answer {
  const ready = ownNodes.find((node) => isTrue(node, 'Ready'));
  if (ready) return objection('in-use', `Node ${ready.metadata.name} runs on it and is Ready.`);
  return clear(ownNodes[0] ? `Its Node ${ownNodes[0].metadata.name} is not Ready.` : 'No Node runs on it.');
}

function describeLeftover({ metadata }: KubeNode): string {
  return `Its NotReady Node ${metadata.name} will be left behind. Once the machine is gone, run: flotsam repair ${shellWord(metadata.name)}`;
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
