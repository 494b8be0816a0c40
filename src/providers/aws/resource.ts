import type { Write } from '../../engine/model/kind.ts';
import type { Resource } from '../../engine/model/resource.ts';
import { AWS_SIDE, type Ec2Descriptor, type Ec2Resource } from './descriptors/descriptor.ts';
import { regionOfZone } from './regions.ts';

export interface Ec2Delete {
  source: Ec2Descriptor;
  id: string;
}

/** What every EC2 resource has in common. EC2 never reuses an id, so that is also its name and its unique id. */
export function resourceOf(kind: string, { consolePage }: Ec2Descriptor, resource: Ec2Resource): Resource {
  const { id, zone } = resource;
  const region = regionOfZone(zone);
  const page = `${consolePage}=${encodeURIComponent(id)}`;
  const portalUrl = region && `https://${consoleHost(region)}/ec2/home?region=${region}#${page}`;
  return { kind, id, name: id, uid: id, group: zone, marks: resource.tags, portalUrl };
}

export function deleteResource(source: Ec2Descriptor, { id }: Ec2Resource): Write<Ec2Delete> {
  return { side: AWS_SIDE, summary: `${source.remove.summary} ${id}`, last: true, request: { source, id } };
}

function consoleHost(region: string): string {
  if (region.startsWith('cn-')) return 'console.amazonaws.cn';
  return region.startsWith('us-gov-') ? 'console.amazonaws-us-gov.com' : 'console.aws.amazon.com';
}
