import { idKey } from '../../common/ids.ts';
import { nextStep, type Notice } from '../../common/next-step.ts';
import { shellWord } from '../../common/text.ts';
import { seenItems } from '../../engine/model/source.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import type { SavedLists } from '../cloud.ts';
import { nics } from './descriptors/nic.ts';
import { publicIps } from './descriptors/public-ip.ts';
import { resourceGroups } from './descriptors/resource-group.ts';

export function reviseFiles(lists: SavedLists, scope: CloudScope | undefined): Notice[] {
  // Its tags can only add proof of ownership.
  lists.assumeWhole(resourceGroups);
  return addCreationTimes(lists, scope);
}

/** Azure dates a NIC or an address only in `az resource list`. Returns a notice if some stay undated. */
function addCreationTimes(lists: SavedLists, scope?: CloudScope): Notice[] {
  const times = new Map<string, { created: string; changed?: string }>();
  for (const value of lists.objects) {
    const { id, createdTime: created, changedTime } = value;
    const changed = typeof changedTime === 'string' ? changedTime : undefined;
    if (typeof id === 'string' && typeof created === 'string') times.set(idKey(id), { created, changed });
  }
  const resources = [...seenItems(lists.read(nics)), ...seenItems(lists.read(publicIps))];
  for (const resource of resources) {
    const listed = times.get(idKey(resource.id));
    resource.createdTime ??= listed?.created;
    resource.changedTime ??= listed?.changed;
  }
  if (resources.every((resource) => resource.createdTime)) return [];
  const command = `az resource list -g ${shellWord(scope?.group ?? 'GROUP')} -o json > created.json`;
  return [
    nextStep(
      `The files do not say when some NICs or addresses were created, so those stay in-flight. Add the times (${command}), or judge them without a grace.`,
      { type: 'set-options', options: { grace: '0' } },
    ),
  ];
}
