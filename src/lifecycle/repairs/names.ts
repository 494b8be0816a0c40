import { CLUSTER_SIDE } from '../../common/ids.ts';
import type { KindInfo } from '../../engine/model/kind.ts';

/** What each repair does, as a finding offers it. */
export const REPAIR_SUMMARIES = {
  'restore-node-finalizer': 'Put karpenter.sh/termination back on the Node.',
  'delete-nodeless-claim': 'Delete the claim and leave its finalizer, so that Karpenter terminates its instance.',
  'finish-claim': 'Terminate its instance if that still exists, see it gone, then remove only Karpenter’s finalizers.',
  'remove-stale-node': 'Delete the Node, once a direct read shows again that its instance is gone.',
} as const;

export type RepairName = keyof typeof REPAIR_SUMMARIES;

/** Known without a cloud, so that a journal can be read with none connected. */
export const REPAIRS = {
  'restore-node-finalizer': repairOf('restore-node-finalizer', 'Node finalizer'),
  'delete-nodeless-claim': repairOf('delete-nodeless-claim', 'NodeClaim'),
  'finish-claim': repairOf('finish-claim', 'NodeClaim'),
  'remove-stale-node': repairOf('remove-stale-node', 'Node'),
} satisfies Record<RepairName, KindInfo>;

function repairOf(name: RepairName, singular: string): KindInfo {
  return { name, singular, plural: `${singular}s`, side: CLUSTER_SIDE, isRepair: true };
}
