import { groupBy } from '../../common/collections.ts';
import { listed } from '../../common/text.ts';
import { machineKey } from '../../providers/kubernetes/lookups.ts';
import { conditionOf, type KubeObject } from '../../providers/kubernetes/object.ts';
import { nodeClaims, nodes } from '../../providers/kubernetes/sources.ts';
import { aboutClaim, aboutNode, conditionEvidence, type LifecycleCheck, type Observation } from '../observation.ts';

const HEADING = { code: 'duplicate-provider-id', severity: 'error', confidence: 'proven' } as const;

const OF_NODES = {
  cause: 'The instance registered again under a new name.',
  remedy:
    'Find the Node whose Lease no longer renews. Remove Karpenter’s finalizer from that one before you delete it: ' +
    'with the finalizer on, deleting either Node terminates the instance that both share.',
};

const OF_CLAIMS = {
  cause: 'A claim was restored from a backup, or copied with its status.',
  remedy: 'Drain the Node before you delete either claim: deleting one terminates the instance that both share.',
};

export const duplicateProviderId: LifecycleCheck = (world) => [
  ...sharing(world.nodes, (node) => node.spec.providerID).map((twins): Observation => ({
    ...HEADING,
    ...aboutNode(world, twins[0]),
    ...OF_NODES,
    summary: `Nodes ${namesOf(twins)} have the same providerID.`,
    evidence: [
      { check: 'providerID', source: nodes.name, found: `${namesOf(twins)} name ${twins[0].spec.providerID ?? ''}.` },
    ],
  })),
  ...sharing(world.claims, (claim) => claim.status.providerID).map((twins): Observation => ({
    ...HEADING,
    ...aboutClaim(twins[0]),
    ...OF_CLAIMS,
    summary: `NodeClaims ${namesOf(twins)} have the same providerID.`,
    evidence: [
      {
        check: 'providerID',
        source: nodeClaims.name,
        found: `${namesOf(twins)} name ${twins[0].status.providerID ?? ''}.`,
      },
    ],
  })),
  ...world.claims
    .filter(
      (claim) => conditionOf(claim, 'Registered')?.reason === 'MultipleNodesFound' && world.nodesOf(claim).length < 2,
    )
    .map((claim): Observation => ({
      ...HEADING,
      ...aboutClaim(claim),
      ...OF_NODES,
      confidence: 'likely',
      summary: `NodeClaim ${claim.metadata.name} could not register, because several Nodes had its providerID.`,
      evidence: [conditionEvidence(nodeClaims, claim, 'Registered')],
    })),
];

function sharing<T>(objects: readonly T[], providerIdOf: (object: T) => string | undefined): [T, ...T[]][] {
  return [...groupBy(objects, (object) => machineKey(providerIdOf(object))).values()].filter(
    (group) => group.length > 1,
  );
}

function namesOf(objects: readonly KubeObject[]): string {
  return listed(
    objects.map(({ metadata }) => metadata.name),
    objects.length,
  );
}
