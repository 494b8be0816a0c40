import { UserError } from '../../common/errors.ts';
import { nextStep } from '../../common/next-step.ts';
import { idKey } from '../../common/ids.ts';

export interface ClusterIdentity {
  /** The kubeconfig context. */
  name: string;
  server: string;
  /** The UID of the kube-system namespace. Nothing is deleted without it. */
  uid?: string;
}

export interface CloudScope {
  side: string;
  /** The subscription, project or account. */
  account: string;
  /** The resource group or region. */
  group?: string;
  /** Which of the provider's separate clouds. */
  environment?: string;
}

/** What a scan looked at, and what a plan is pinned to. */
export interface Target {
  mode: 'live' | 'demo' | 'files';
  cluster?: ClusterIdentity;
  cloud?: CloudScope;
  /** The id of a cluster that the user declared gone. */
  retiredCluster?: string;
}

/**
 * Refuses a plan that was made for another cluster or another cloud scope. Work on the cluster
 * alone connects to no cloud, so a scope may be missing on one side unless the plan `needsCloud`.
 */
export function assertSameTarget(planned: Target, connected: Target, { needsCloud = false } = {}): void {
  if (clusterPin(planned) !== clusterPin(connected)) {
    throw wrongTarget(`${describeCluster(planned)}, but this is ${describeCluster(connected)}`);
  }
  if ((needsCloud || (planned.cloud && connected.cloud)) && scopePin(planned) !== scopePin(connected)) {
    throw wrongTarget(`${describeScope(planned)}, but this is ${describeScope(connected)}`);
  }
}

/** A port-forward or a proxy can come to lead to another cluster. */
export function anotherClusterAnswers(fix = 'Connect again and make a new plan.'): UserError {
  return new UserError('refused', 'Another cluster now answers at this address.', nextStep(fix, { type: 'reconnect' }));
}

function clusterPin({ cluster, retiredCluster }: Target): string {
  return retiredCluster === undefined ? `live ${cluster?.uid ?? ''}` : `retired ${retiredCluster}`;
}

function scopePin({ cloud }: Target): string {
  return idKey(JSON.stringify([cloud?.side, cloud?.environment, cloud?.account, cloud?.group]));
}

function describeCluster({ cluster, retiredCluster }: Target): string {
  if (retiredCluster !== undefined) return `the retired cluster ${retiredCluster}`;
  return cluster ? `cluster ${cluster.name} (${cluster.uid ?? 'UID unknown'})` : 'no cluster';
}

function describeScope({ cloud }: Target): string {
  return cloud ? [cloud.account, cloud.group].filter(Boolean).join('/') : 'no cloud scope';
}

function wrongTarget(difference: string): UserError {
  return new UserError(
    'refused',
    `The plan was made for ${difference}. Nothing was deleted.`,
    'Connect to what the plan was made for, or make a new plan.',
  );
}

export interface CloudInfo {
  side: string;
  /** `Azure`. */
  title: string;
  /** `Subscription`, `Project`, `Account`. */
  accountNoun: string;
  /** `Resource group`, `Region`. */
  groupNoun?: string;
  /** A scan is confined to one group, and can be widened to the others. */
  canWiden?: boolean;
}
