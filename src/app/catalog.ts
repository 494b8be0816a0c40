import { infoOf, type Kind, type KindInfo } from '../engine/model/kind.ts';
import type { CloudInfo } from '../engine/model/target.ts';
import { REPAIRS } from '../lifecycle/repairs/names.ts';
import { aws } from '../providers/aws/cloud.ts';
import { azure } from '../providers/azure/cloud.ts';
import type { Cloud } from '../providers/cloud.ts';
import { gcp } from '../providers/gcp/cloud.ts';
import { nodeLease } from '../providers/kubernetes/rules/node-lease.ts';

export const CLOUDS: readonly Cloud[] = [azure, gcp, aws];

/** The kinds that any cluster can have, whatever its cloud. */
const CLUSTER_KINDS: readonly Kind[] = [nodeLease];

export function kindsWith(cloud: Cloud | undefined): Kind[] {
  return [...(cloud?.kinds ?? []), ...CLUSTER_KINDS];
}

export const KINDS: readonly Kind[] = [...CLOUDS.flatMap((cloud) => cloud.kinds), ...CLUSTER_KINDS];

export function allKinds(): KindInfo[] {
  return KINDS.map(infoOf);
}

/** Everything that a journal can name. */
export function allKindsAndRepairs(): KindInfo[] {
  const repairs = [...Object.values(REPAIRS), ...CLOUDS.flatMap((cloud) => cloud.lifecycle?.repairs ?? [])];
  return [...KINDS, ...repairs].map(infoOf);
}

export function cloudInfo({ side, title, accountNoun, groupNoun, canWiden }: CloudInfo): CloudInfo {
  return { side, title, accountNoun, groupNoun, canWiden };
}
