// A Lease goes with its Node, and a sweep may delete it. Its last renewal must outlive it, or its machine's grace would too.

import { valueOf, type Facts } from '../../engine/model/facts.ts';
import { seenItems } from '../../engine/model/source.ts';
import type { Target } from '../../engine/model/target.ts';
import { lastSegment } from '../../common/text.ts';
import { parseTime } from '../../common/time.ts';
import { hostOf, machineKey, nodeNamed } from './lookups.ts';
import { conditionOf } from './object.ts';
import { nodeLeases, nodes, type KubeNode } from './sources.ts';

const PREFIX = 'kubelet/';

/** What a kubelet is remembered under: its names, and its machine where that has another. Clusters reuse names. */
export function heartbeatKeys({ cluster }: Target, nodeNames: readonly string[], providerId?: string): string[] {
  const machine = machineKey(providerId);
  const names = new Set([...nodeNames.map(hostOf), ...(machine ? [lastSegment(machine)] : [])]);
  return [...names].map((name) => `${PREFIX}${cluster?.uid ?? ''}/${name}`);
}

export function isHeartbeatKey(key: string): boolean {
  return key.startsWith(PREFIX);
}

/** When each kubelet was last heard from, by `heartbeatKeys`. */
export function heartbeatsSeen(facts: Facts, target: Target): Map<string, number> {
  const times = new Map<string, number>();
  const add = (time: number | undefined, name: string, providerId?: string): void => {
    if (time === undefined) return;
    for (const key of heartbeatKeys(target, [name], providerId)) times.set(key, Math.max(time, times.get(key) ?? time));
  };
  for (const node of seenItems(facts.read(nodes))) add(reportedAt(node), node.metadata.name, node.spec.providerID);
  for (const { metadata, spec } of seenItems(facts.read(nodeLeases))) {
    add(parseTime(spec.renewTime), metadata.name, valueOf(nodeNamed(facts, metadata.name))?.spec.providerID);
  }
  return times;
}

/** Only a kubelet writes True or False. Unknown is the node controller's word for silence. */
export function reportedAt(node: KubeNode): number | undefined {
  const ready = conditionOf(node, 'Ready');
  return ready?.status === 'Unknown' ? undefined : parseTime(ready?.lastHeartbeatTime);
}
