import { parseTime } from '../../common/time.ts';
import type { Resource } from '../../engine/model/resource.ts';
import type { Target } from '../../engine/model/target.ts';
import type { ArmResource } from './descriptors/fields.ts';
import { ENVIRONMENTS, PUBLIC_CLOUD } from './environments.ts';
import { parseArmId } from './id.ts';

/** What every Azure resource has in common, as the engine knows it. */
export function resourceOf(
  kind: string,
  { id, name, tags, createdTime }: ArmResource,
  own: { uid?: string | null; timeCreated?: string | null } & Pick<
    Resource,
    'otherNames' | 'holds' | 'subnets' | 'billing'
  >,
  target: Target,
): Resource {
  const { portal } = ENVIRONMENTS.find((each) => each.name === target.cloud?.environment) ?? PUBLIC_CLOUD;
  return {
    kind,
    id,
    name,
    uid: own.uid?.toLowerCase(),
    otherNames: own.otherNames,
    group: parseArmId(id)?.group,
    marks: tags,
    createdAt: azureTime(own.timeCreated) ?? azureTime(createdTime),
    holds: own.holds,
    subnets: own.subnets,
    billing: own.billing,
    portalUrl: `${portal}/#resource${encodeURI(id)}`,
  };
}

/** Azure writes the year 1 for a time that it does not know, which must not pass for very old. */
export function azureTime(text: string | null | undefined): number | undefined {
  const time = parseTime(text);
  return time !== undefined && time > 0 ? time : undefined;
}
