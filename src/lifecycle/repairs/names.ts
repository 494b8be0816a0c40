/** What each repair does, as a finding offers it. */
export const REPAIR_SUMMARIES = {
  'restore-node-finalizer': 'Put karpenter.sh/termination back on the Node.',
  'delete-nodeless-claim': 'Delete the claim and leave its finalizer, so that Karpenter terminates its instance.',
  'finish-claim': 'Terminate its instance if that still exists, see it gone, then remove only Karpenter’s finalizers.',
  'remove-stale-node': 'Delete the Node, once a direct read shows again that its instance is gone.',
} as const;

export type RepairName = keyof typeof REPAIR_SUMMARIES;
