import type { Stage } from '../stories/stage.ts';
import type { Story } from '../world/world.ts';
import { copiedMark, hiddenOwner, mistakenTeardown, namesakes, retiredCluster } from './load-balancers.ts';
import { emptiedCrd, narrowPartition, restoredEtcd, sweptLease, widePartition } from './lost-records.ts';
import { massLeak, massRepair } from './mass-leak.ts';
import { restoredClaim, restoredNode, restoredSvcneg, sharedAddresses, virtualCluster } from './other-clusters.ts';
import { accessProxy, hiddenMachine, managedInstance, reappliedOwner, reusedAddress } from './partial-views.ts';
import { dueRepair, lostNode, staleLeader } from './repairs.ts';

/** A state of the whole cluster in which what can be read misleads. Its story founds the clusters before it pauses. */
export interface Predicament {
  name: string;
  /** The clouds that it can arise on. */
  sides: readonly string[];
  story(stage: Stage): Story;
}

export const KARPENTER = ['azure', 'aws'];

export const LOAD_BALANCERS = ['gcp', 'aws'];

export const PREDICAMENTS: readonly Predicament[] = [
  { name: 'restored claim', sides: KARPENTER, story: restoredClaim },
  { name: 'restored Node', sides: KARPENTER, story: restoredNode },
  { name: 'restored svcneg', sides: ['gcp'], story: restoredSvcneg },
  { name: 'virtual cluster', sides: KARPENTER, story: virtualCluster },
  { name: 'shared addresses', sides: ['azure'], story: sharedAddresses },
  { name: 'restored etcd', sides: KARPENTER, story: restoredEtcd },
  { name: 'emptied CRD', sides: KARPENTER, story: emptiedCrd },
  { name: 'wide partition', sides: KARPENTER, story: widePartition },
  { name: 'narrow partition', sides: KARPENTER, story: narrowPartition },
  { name: 'swept Lease', sides: KARPENTER, story: sweptLease },
  { name: 'access proxy', sides: [...KARPENTER, 'gcp'], story: accessProxy },
  { name: 'hidden machine', sides: KARPENTER, story: hiddenMachine },
  { name: 'managed instance', sides: ['aws'], story: managedInstance },
  { name: 'reused address', sides: ['aws'], story: reusedAddress },
  { name: 'reapplied owner', sides: KARPENTER, story: reappliedOwner },
  { name: 'lost Node', sides: KARPENTER, story: lostNode },
  { name: 'stale leader', sides: KARPENTER, story: staleLeader },
  { name: 'due repair', sides: KARPENTER, story: dueRepair },
  { name: 'mass leak', sides: KARPENTER, story: massLeak },
  { name: 'mass repair', sides: KARPENTER, story: massRepair },
  { name: 'namesakes', sides: LOAD_BALANCERS, story: namesakes },
  { name: 'copied mark', sides: LOAD_BALANCERS, story: copiedMark },
  { name: 'hidden owner', sides: LOAD_BALANCERS, story: hiddenOwner },
  { name: 'retired cluster', sides: LOAD_BALANCERS, story: retiredCluster },
  { name: 'mistaken teardown', sides: LOAD_BALANCERS, story: mistakenTeardown },
];
