import type { Notice } from '../../../common/next-step.ts';
import { joined } from '../../../common/text.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { CloudScope } from '../../../engine/model/target.ts';
import type { SavedLists } from '../../cloud.ts';
import { parseAddress } from '../address.ts';
import type { ComputeDescriptor } from '../descriptor.ts';
import type { LinkedResource } from './descriptor.ts';
import { infoOf, PART_TYPES } from './part-types.ts';
import { forwardingRules, packetMirrorings, tcpProxies } from './sources.ts';

/** No controller makes these, and few projects have any. */
const RARE_HOLDERS = [tcpProxies, packetMirrorings];

/** gcloud exits with 0 when it leaves out a region, and some types take two exports. A link to what is missing shows both. */
export function reviseLoadBalancerFiles(lists: SavedLists, scope: CloudScope | undefined): Notice[] {
  if (!scope || lists.read(forwardingRules).status !== 'ok') return [];
  const unsaved = RARE_HOLDERS.filter((source) => lists.read(source).status === 'failed');
  for (const source of unsaved) lists.assumeWhole(source);

  const sources: ComputeDescriptor<LinkedResource>[] = [...PART_TYPES.map((type) => infoOf(type).source), tcpProxies];
  const items = sources.flatMap((source) => seenItems(lists.read(source)));
  const ids = new Set(items.map(({ id }) => id));
  for (const { address, links } of items) {
    for (const linked of links.flatMap((link) => parseAddress(link) ?? [])) {
      const source =
        linked.project === scope.account &&
        !ids.has(linked.id) &&
        sources.find((each) => each.recognises({ selfLink: linked.id }));
      if (source) lists.doubt(source, `${address.name} refers to ${linked.id}, which no file has.`);
    }
  }
  if (unsaved.length === 0) return [];
  return [
    `No file has ${joined(unsaved.map(({ plural }) => plural))}, so none is taken to hold a part of a load balancer.`,
  ];
}
