import { listed } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { CloudTeardown } from '../../teardown.ts';
import type { Ec2Resource } from '../descriptors/descriptor.ts';
import { enis } from '../descriptors/eni.ts';
import { clusterNamesOf } from '../marks.ts';
import { controlPlaneOf } from './interfaces.ts';
import { awsLife } from './life.ts';
import { awsVpc, vpcsOf } from './vpc.ts';

export const awsTeardown: CloudTeardown = {
  life: awsLife,
  network: awsVpc,
  cautions,
  doubtAbout(item, cluster) {
    const others = clusterNamesOf(item as Ec2Resource).filter((name) => name !== cluster);
    return others.length > 0 ? `It is also tagged for cluster ${listed(others)}, which may be alive.` : undefined;
  },
};

/** A name in a tag is only a controller's flag, which a neighbour or an earlier cluster may have been given too. */
function cautions(cluster: string, facts: Facts): string[] {
  const vpcs = vpcsOf(cluster, facts);
  const inVpcs = seenItems(facts.read(enis)).filter(({ VpcId }) => vpcs.includes(VpcId));
  const neighbours = [...new Set(inVpcs.flatMap((eni) => controlPlaneOf(eni) ?? []))];
  return [
    ...(neighbours.length > 0
      ? [
          `Cluster ${listed(neighbours)} is alive in the same VPC. If its controllers were given the name ${cluster}, some of these resources are its own.`,
        ]
      : []),
    ...(vpcs.length > 1
      ? [
          `What is tagged ${cluster} lies in several VPCs (${listed(vpcs)}), so several clusters may have had that name.`,
        ]
      : []),
  ];
}
