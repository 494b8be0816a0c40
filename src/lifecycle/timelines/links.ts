import { groupBy } from '../../common/collections.ts';
import { idKey } from '../../common/ids.ts';
import { lastSegment } from '../../common/text.ts';
import { valueOf } from '../../engine/model/facts.ts';
import type { Judgement } from '../../engine/scan/judge.ts';
import { claimNamed, nodeNamed } from '../../providers/kubernetes/lookups.ts';
import type { World } from '../cluster/world.ts';

/** Who belongs to which claim, also after the claim has gone. */
interface Relations {
  resourcesByClaim: ReadonlyMap<string, readonly Judgement[]>;
  claimsByNode: ReadonlyMap<string, string>;
  /** By `idKey`. */
  claimsByMachine: ReadonlyMap<string, readonly string[]>;
}

const relationsOfWorld = new WeakMap<World, Relations>();

/** The name that a resource's ownership chain gives to one of its owners. */
export function linkedName({ chain = [] }: Judgement, type: 'NodeClaim' | 'Node'): string | undefined {
  return chain.find((link) => link.type === type)?.name || undefined;
}

export function resourcesOfClaim(world: World, claim: string): readonly Judgement[] {
  return relationsOf(world).resourcesByClaim.get(claim) ?? [];
}

export function providerIdOfClaim(world: World, claim: string): string | undefined {
  return (
    valueOf(claimNamed(world.facts, claim))?.status.providerID ||
    world.logIndex.claims.of(claim).find((record) => record.providerId)?.providerId ||
    world.logIndex.recording.claims.of(claim).findLast((transition) => transition.providerId)?.providerId
  );
}

/** The instance that a watch found after the claim had gone without it. */
export function recordedMachineId({ logIndex }: World, claim: string): string | undefined {
  const last = logIndex.recording.claims.of(claim).findLast(({ instance }) => instance);
  return last?.step === 'claimed' ? undefined : last?.instance?.id;
}

/** The names that a claim's Node has or had. */
export function nodeNamesOfClaim(world: World, name: string): string[] {
  const claim = valueOf(claimNamed(world.facts, name));
  const providerId = providerIdOfClaim(world, name);
  const names = [
    ...(claim ? world.nodesOf(claim).map((node) => node.metadata.name) : []),
    claim?.status.nodeName,
    ...world.logIndex.claims.of(name).map((record) => record.node),
    ...world.logIndex.recording.livesOnMachine('node', providerId).map(([node]) => node.name),
    // An Azure Node has its VM's name, which is known even if it never registered.
    providerId?.startsWith('azure:') ? lastSegment(providerId).toLowerCase() : undefined,
  ];
  return [...new Set(names)].filter((each): each is string => Boolean(each));
}

export function claimNameOfNode(world: World, name: string): string | undefined {
  const node = valueOf(nodeNamed(world.facts, name));
  return (node && world.claimOf(node)?.metadata.name) ?? relationsOf(world).claimsByNode.get(name);
}

/** An EC2 instance that never registered has no mark of its claim, so only a log or a watch can name it. */
export function claimNameOfResource(world: World, judgement: Judgement): string | undefined {
  return (
    linkedName(judgement, 'NodeClaim') ?? relationsOf(world).claimsByMachine.get(idKey(judgement.resource.id))?.[0]
  );
}

function relationsOf(world: World): Relations {
  const known = relationsOfWorld.get(world);
  if (known) return known;
  const claims = [
    ...world.logIndex.recording.claims.names(),
    ...world.logIndex.claims.names(),
    ...world.claims.map((claim) => claim.metadata.name),
  ];
  const relations = {
    resourcesByClaim: groupBy(world.judgements.values(), (judgement) => linkedName(judgement, 'NodeClaim')),
    claimsByMachine: groupBy(claims, (claim) =>
      idKey(world.machineId(providerIdOfClaim(world, claim)) ?? recordedMachineId(world, claim) ?? ''),
    ),
    claimsByNode: new Map(
      claims.flatMap((claim) => nodeNamesOfClaim(world, claim).map((node) => [node, claim] as const)),
    ),
  };
  relationsOfWorld.set(world, relations);
  return relations;
}
