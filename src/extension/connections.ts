// What the user has asked to be connected to, whether or not that worked.
import { basename } from 'node:path';
import type { ConnectOptions } from '../common/connect-options.ts';
import { listed } from '../common/text.ts';
import type { ErrorData } from '../protocol/errors.ts';
import { titleOf } from '../report/wording.ts';
import { clusterKey } from './cluster-key.ts';
import type { TargetState } from './targets.ts';

export interface Connection {
  /** Unlike its target's id, it stays the same when it connects again. */
  readonly id: string;
  readonly chosen: ConnectOptions;
  readonly title: string;
  /** `remembered` is from before the window was reloaded, and has not been asked for since. */
  readonly status: 'remembered' | 'closed' | 'connecting' | 'failed' | 'open';
  /** Set when it has failed. */
  readonly failure?: ErrorData;
  /** Set when it is open. */
  readonly target?: TargetState;
}

/** Its name until it has connected. */
export function titleOfChoice({ demo, from, context, retiredCluster }: ConnectOptions): string {
  if (from) return titleOf({ label: listed(from.map((path) => basename(path))), target: { mode: 'files' } });
  if (retiredCluster !== undefined)
    return titleOf({ label: `${retiredCluster} (retired)`, target: { mode: demo ? 'demo' : 'live' } });
  if (context === undefined) return demo ? 'The demo' : 'The current context';
  return titleOf({ label: context, target: { mode: demo ? 'demo' : 'live' } });
}

/** Whether both choices name the same thing, whatever tenant or scope they then use. */
export function isSameChoice(left: ConnectOptions, right: ConnectOptions): boolean {
  return routeOf(left) === routeOf(right);
}

/** Whether two routes, such as two kubeconfigs, have led to one context of one cluster. */
export function isSameContext(left: TargetState, right: TargetState): boolean {
  const isOfFiles = left.target.mode === 'files' || right.target.mode === 'files';
  return !isOfFiles && left.label === right.label && clusterKey(left.target) === clusterKey(right.target);
}

function routeOf({ demo = false, from, kubeconfig, context, retiredCluster, project, region }: ConnectOptions): string {
  return JSON.stringify(
    retiredCluster === undefined ? [demo, from, kubeconfig, context] : [demo, retiredCluster, project, region],
  );
}
