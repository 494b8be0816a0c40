import type { Facts } from '../../../engine/model/facts.ts';
import type { CloudTeardown } from '../../teardown.ts';
import { gcpLife } from './life.ts';
import { gcpNetwork } from './network.ts';
import { ownOf } from './own.ts';
import { proversOf } from './provers.ts';

export const gcpTeardown: CloudTeardown = { life: gcpLife, network: gcpNetwork, provers: proversOf, cautions };

function cautions(cluster: string, facts: Facts): string[] {
  const { nodeTag, negs, parts } = ownOf(cluster, facts);
  if (nodeTag !== undefined || negs.length + parts.length === 0) return [];
  return [
    "Nothing shows the cluster's node tag, so a live cluster with no endpoints would look the same. Check that GKE no longer lists it.",
  ];
}
