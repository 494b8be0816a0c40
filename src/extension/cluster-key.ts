import type { Target } from '../engine/model/target.ts';

/** The same for every context, kubeconfig and snapshot that leads to one cluster. A demo is a world of its own. */
export function clusterKey({ mode, cluster, cloud, retiredCluster }: Target): string {
  const identity = cluster?.uid ?? [cluster?.server, retiredCluster, cloud?.account, cloud?.group];
  return JSON.stringify([mode === 'demo', identity]);
}

/** Whether it was connected to while its UID could not be read. Only connecting again reads that. */
export function isUnpinned({ mode, cluster, retiredCluster }: Target): boolean {
  return mode !== 'files' && retiredCluster === undefined && cluster?.uid === undefined;
}
