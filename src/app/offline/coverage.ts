import { basename } from 'node:path';
import type { Json } from '../../common/json.ts';
import { withOptions } from '../../common/next-step.ts';
import { listed } from '../../common/text.ts';
import type { Unexamined } from '../../engine/scan/coverage.ts';
import type { DumpFile } from '../../files/dumps/read-files.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { Cloud } from '../../providers/cloud.ts';
import { CLOUDS } from '../catalog.ts';

const MOST_TYPES_SHOWN = 8;

/** What files hold that a scan passes over. Somebody who gave them expects to hear about it. */
export function passedOver(files: readonly DumpFile[], inventory: Inventory, chosen: Cloud | undefined): Unexamined[] {
  const otherClouds = CLOUDS.filter(
    (cloud) => cloud !== chosen && cloud.kinds.some((kind) => inventory.entries(kind.candidates).length > 0),
  ).map(({ title, scopeOptions }): Unexamined => ({
    type: 'left-out',
    what: `the lists from ${title} in the files`,
    why: 'One scan reads one cloud.',
    fix: withOptions('Scan each by itself.', ...scopeOptions),
  }));
  const types = unreadTypes(files, inventory);
  if (types.length === 0) return otherClouds;
  const what = `${listed(types, MOST_TYPES_SHOWN)} in the files`;
  return [...otherClouds, { type: 'unsupported', what, why: 'Flotsam does not read such objects.' }];
}

/** A cloud's types come first, since a dump of a cluster holds dozens that nobody expects a verdict on. */
function unreadTypes(files: readonly DumpFile[], { sources }: Inventory): string[] {
  const read = new Set<string>();
  const ofCloud = new Set<string>();
  const ofCluster = new Set<string>();
  for (const { path, listings } of files) {
    for (const { objects, key } of listings) {
      for (const { value } of objects) {
        const type = typeOf(value) ?? key ?? `objects of ${basename(path)}`;
        if (sources.some((source) => source.recognises(value))) read.add(type);
        else ('apiVersion' in value ? ofCluster : ofCloud).add(type);
      }
    }
  }
  return [...ofCloud, ...ofCluster].filter((type) => !read.has(type));
}

function typeOf(object: Json): string | undefined {
  const { kind, type, id } = object;
  // Azure's `kind` is a variant of its `type`, and Resource Graph lowers the case of that.
  if (typeof type === 'string' && typeof id === 'string' && id.startsWith('/')) return type.toLowerCase();
  if (typeof kind === 'string') return kind;
  // The AWS CLI prints `{ "LoadBalancers": [...] }`, and each object in it has a `LoadBalancerArn`.
  const [first = ''] = Object.keys(object);
  return /^[A-Z]/.test(first) && Array.isArray(object[first]) ? first : /^(\w+)Arn$/.exec(first)?.[1];
}
