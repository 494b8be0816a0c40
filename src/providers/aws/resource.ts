import type { Write } from '../../engine/model/kind.ts';
import type { Resource } from '../../engine/model/resource.ts';
import { parseTime } from '../../common/time.ts';
import { tagsOf } from './marks.ts';
import { regionOfZone } from './scope.ts';
import { AWS_SIDE, zoneOf, type Ec2Resource, type Ec2Source, type Ec2Type, type Instance } from './sources.ts';

const CONSOLE_PAGES: Record<Ec2Type, string> = {
  instance: 'InstanceDetails:instanceId',
  'network-interface': 'NetworkInterface:networkInterfaceId',
  volume: 'VolumeDetails:volumeId',
};

/** Always one id: in a batch, one bad id fails the rest. */
export interface Ec2Delete {
  source: Ec2Source;
  id: string;
}

/** What every EC2 resource has in common. EC2 never reuses an id, so that is also its name and its unique id. */
export function resourceOf(kind: string, { type }: Ec2Source, resource: Ec2Resource): Resource {
  const { id } = resource;
  const zone = zoneOf(resource);
  const region = regionOfZone(zone);
  const page = `${CONSOLE_PAGES[type]}=${encodeURIComponent(id)}`;
  const portalUrl = region && `https://${consoleHost(region)}/ec2/home?region=${region}#${page}`;
  return { kind, id, name: id, uid: id, group: zone, marks: tagsOf(resource), portalUrl };
}

export function deleteResource(action: string, source: Ec2Source, { id }: Ec2Resource): Write<Ec2Delete> {
  return { side: AWS_SIDE, summary: `${action} ${id}`, last: true, request: { source, id } };
}

/** EC2 gives this only in prose: `User initiated (2026-03-01 12:00:00 GMT)`. */
export function stoppedAt({ StateTransitionReason: reason = '' }: Instance): number | undefined {
  const [, date, time = ''] = /\((\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) (?:GMT|UTC)\)/.exec(reason) ?? [];
  return date === undefined ? undefined : parseTime(`${date}T${time}Z`);
}

function consoleHost(region: string): string {
  if (region.startsWith('cn-')) return 'console.amazonaws.cn';
  return region.startsWith('us-gov-') ? 'console.amazonaws-us-gov.com' : 'console.aws.amazon.com';
}
