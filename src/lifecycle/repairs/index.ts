import type { Cloud } from '../../providers/cloud.ts';
import type { Kind } from '../../engine/model/kind.ts';
import type { Target } from '../../engine/model/target.ts';
import { deleteNodelessClaim } from './delete-nodeless-claim.ts';
import { finishClaim } from './finish-claim.ts';
import { Machines } from './machines.ts';
import { removeStaleNode } from './remove-stale-node.ts';
import { restoreNodeFinalizer } from './restore-node-finalizer.ts';

/** Every repair that a target can have. Those that depend on a machine's state exist only where it can be read. */
export function repairsFor(cloud: Cloud | undefined, target: Target): Kind[] {
  const machines = Machines.of(cloud, target.cloud);
  return [
    restoreNodeFinalizer,
    ...(machines ? [deleteNodelessClaim(machines), finishClaim(machines), removeStaleNode(machines)] : []),
    ...(cloud?.lifecycle?.repairs ?? []),
  ];
}
