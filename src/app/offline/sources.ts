import type { Cloud } from '../../engine/cloud.ts';
import { sourcesOf } from '../../engine/kind.ts';
import type { Source } from '../../engine/source.ts';
import { kubeSystem } from '../../kubernetes/sources.ts';
import { LIFECYCLE_SOURCES } from '../../lifecycle/sources.ts';
import { CLOUDS, kindsWith } from '../catalog.ts';

/** What a diagnosis reads besides what the kinds do. */
export function diagnosisSources(cloud: Cloud | undefined): Source[] {
  return [
    ...LIFECYCLE_SOURCES,
    ...(cloud?.lifecycle?.sources ?? []),
    ...(cloud?.machines ? [cloud.machines.source] : []),
  ];
}

/** Every source that an object in a file could belong to. */
export function allSources(): Source[] {
  const sources = CLOUDS.flatMap((cloud) => [...sourcesOf(kindsWith(cloud)), ...diagnosisSources(cloud)]);
  return [...new Set([kubeSystem, ...sources])];
}
