import type { Write } from '../../engine/model/kind.ts';
import type { Resource } from '../../engine/model/resource.ts';
import type { Source } from '../../engine/model/source.ts';
import { AWS_SIDE, type Ec2Descriptor, type Ec2Resource } from './descriptors/descriptor.ts';
import { regionOfZone } from './regions.ts';

export interface Ec2Delete {
  source: Ec2Descriptor;
  id: string;
}

export interface ElbDelete {
  source: Source;
  id: string;
}

/** What every EC2 resource has in common. EC2 never reuses an id, so that is also its name and its unique id. */
export function resourceOf(kind: string, { consolePage }: Ec2Descriptor, resource: Ec2Resource): Resource {
  const { id, zone } = resource;
  const portalUrl = consoleUrl(regionOfZone(zone), `${consolePage}=${encodeURIComponent(id)}`);
  return { kind, id, name: id, uid: id, group: zone, marks: resource.tags, portalUrl };
}

export function deleteResource(source: Ec2Descriptor, { id }: Ec2Resource): Write<Ec2Delete> {
  return { side: AWS_SIDE, summary: `${source.remove.summary} ${id}`, last: true, request: { source, id } };
}

export function deleteFromElb(source: Source, id: string, summary: string): Write<ElbDelete> {
  return { side: AWS_SIDE, summary, last: true, request: { source, id } };
}

/** `page` is what follows `#`. */
export function consoleUrl(region: string | undefined, page: string): string | undefined {
  return region && `https://${consoleHost(region)}/ec2/home?region=${region}#${page}`;
}

function consoleHost(region: string): string {
  if (region.startsWith('cn-')) return 'console.amazonaws.cn';
  return region.startsWith('us-gov-') ? 'console.amazonaws-us-gov.com' : 'console.aws.amazon.com';
}
