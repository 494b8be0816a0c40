import { listed } from '../../common/text.ts';
import { NODE_POOL_LABEL } from '../../providers/kubernetes/lookups.ts';
import type { KubeObject } from '../../providers/kubernetes/object.ts';
import { deletedAt, hasFinalizer, RECONCILE_PERIOD_MS } from '../cluster/karpenter.ts';
import { aboutClaim, aboutNode, forHowLong, type LifecycleCheck, type Observation } from '../observation.ts';
import type { World } from '../cluster/world.ts';

export const foreignFinalizer: LifecycleCheck = (world) => [
  ...world.claims.filter(isHeldByOthers).map((claim) => observe(world, claim, aboutClaim(claim))),
  ...world.nodes
    .filter((node) => isHeldByOthers(node) && (NODE_POOL_LABEL in node.metadata.labels || world.claimOf(node)))
    .map((node) => observe(world, node, aboutNode(world, node))),
];

function isHeldByOthers(object: KubeObject): boolean {
  return deletedAt(object) !== undefined && !hasFinalizer(object) && object.metadata.finalizers.length > 0;
}

function observe(world: World, held: KubeObject, about: Pick<Observation, 'object' | 'timeline'>): Observation {
  const { kind, name, source = '' } = about.object;
  const { finalizers } = held.metadata;
  const since = deletedAt(held);
  const isRoutine = world.ageOf(since) < RECONCILE_PERIOD_MS;
  const owners = new Set(
    finalizers.map((finalizer) =>
      finalizer === 'foregroundDeletion' ? 'Kubernetes’ garbage collector' : finalizer.replace(/\/.*/, ''),
    ),
  );
  return {
    code: 'foreign-finalizer',
    severity: isRoutine ? 'info' : 'warning',
    confidence: 'proven',
    ...about,
    isRoutine,
    summary: `${kind} ${name} has been deleting${forHowLong(world, since)}, held by ${listed(finalizers)}.`,
    cause: 'Karpenter has let go of it, and another controller has not.',
    remedy: `Check the controller behind the finalizer (${listed([...owners])}). Only its owner knows what removing it would skip.`,
    evidence: [{ check: 'Finalizers', source, found: `It has ${finalizers.join(', ')}, and not Karpenter’s.` }],
  };
}
