import { sourcesOf } from '../../engine/kind.ts';
import type { Source } from '../../engine/source.ts';
import { kubeSystem } from '../../kubernetes/sources.ts';
import { CLOUDS, kindsWith } from '../catalog.ts';
import type { Connection } from '../connection.ts';
import { diagnosisSources } from '../lifecycle/world.ts';

/** Every source that an object in a file could belong to. */
export function allSources(): Source[] {
  const sources = CLOUDS.flatMap((cloud) => [
    ...sourcesOf(kindsWith(cloud)),
    ...diagnosisSources({ cloud } as Connection),
  ]);
  return [...new Set([kubeSystem, ...sources])];
}
