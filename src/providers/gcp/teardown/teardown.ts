import type { Facts } from '../../../engine/model/facts.ts';
import type { Item } from '../../../engine/model/source.ts';
import type { CloudTeardown } from '../../teardown.ts';
import { graphOf } from '../load-balancer/graph.ts';
import { addedByHand, describeAdded } from '../load-balancer/serving.ts';
import { gcpLife } from './life.ts';
import { gcpNetwork } from './network.ts';
import { ownOf } from './own.ts';
import { proversOf } from './provers.ts';

export const gcpTeardown: CloudTeardown = {
  life: gcpLife,
  network: gcpNetwork,
  provers: proversOf,
  cautions,
  doubtAbout,
};

/** Its address may have been moved over to whatever replaced the cluster. */
function doubtAbout({ id }: Item, _cluster: string, facts: Facts): string | undefined {
  const part = facts.derive(graphOf).part(id);
  return part?.type === 'rule' ? addedByHand([part], facts).map(describeAdded)[0] : undefined;
}

function cautions(cluster: string, facts: Facts): string[] {
  const { nodeTag, negs, parts } = ownOf(cluster, facts);
  if (nodeTag !== undefined || negs.length + parts.length === 0) return [];
  return [
    "Nothing shows the cluster's node tag, so a live cluster with no endpoints would look the same. Check that GKE no longer lists it.",
  ];
}
