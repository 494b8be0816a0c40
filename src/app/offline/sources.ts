import { sourcesOf } from '../../engine/model/kind.ts';
import type { Source } from '../../engine/model/source.ts';
import { HOLDER_SOURCES } from '../../lifecycle/holders/sources.ts';
import { kubeSystem } from '../../providers/kubernetes/sources.ts';
import { CLOUDS, kindsWith } from '../catalog.ts';
import { diagnosisSources } from '../lifecycle/world.ts';

/** Every source that an object in a file could belong to. */
export function allSources(): Source[] {
  const sources = CLOUDS.flatMap((cloud) => [
    ...sourcesOf(kindsWith(cloud)),
    ...diagnosisSources({ cloud }),
    ...(cloud.detailSources ?? []),
  ]);
  const helping = CLOUDS.flatMap(({ kinds }) => kinds.flatMap((kind) => kind.binding?.helpedBy ?? []));
  return [...new Set([kubeSystem, ...sources, ...helping, ...HOLDER_SOURCES])];
}
