// An EKS cluster that was deleted before what its controllers had made, in a VPC that others use too.
import { days } from '../time.ts';
import { cniEni, csiVolume, plainEni, plainInstance, type EniOptions } from './builders.ts';
import type { Ec2 } from './ec2.ts';
import { plainSecurityGroup } from './elb/builders.ts';
import { addLeakedBalancer } from './elb/stacks.ts';
import { addLeakedInstance } from './machines.ts';
import { EKS, type Ec2Eni } from './resources.ts';

const RETIRED_EKS = { cluster: 'old-shop', vpc: 'vpc-07c3e5a1b9d2f4680' } as const;

/** One of those that EKS keeps in a cluster's VPC for as long as the cluster exists. */
export function controlPlaneEni(cluster: string, options: EniOptions = {}): Ec2Eni {
  return serviceEni(`Amazon EKS ${cluster}`, 'interface', options);
}

/** An interface that an AWS service has attached to something of its own. */
export function serviceEni(Description: string, InterfaceType: string, options: EniOptions = {}): Ec2Eni {
  const Attachment = { InstanceOwnerId: 'amazon-aws' };
  const fields = { Description, InterfaceType, RequesterManaged: true, Status: 'in-use', Attachment };
  return plainEni(Description, { ...options, overrides: { ...fields, ...options.overrides } });
}

export function plantRetiredEks({ aws }: { aws: Ec2 }): { retiredCluster: string; region: string } {
  const { cluster, vpc } = RETIRED_EKS;
  const retired = { cluster, vpc, ageMs: days(63) };
  const inSubnet = { ...retired, subnet: 'subnet-0c9b8a7d6e5f40001' };

  addLeakedBalancer({ aws }, 'shop/storefront', retired);
  addLeakedBalancer({ aws }, 'ingress-nginx/controller', { ...retired, maker: 'cloud-classic' });
  const web = addLeakedInstance({ aws }, 'general-7hq2v', retired);
  const database = addLeakedInstance({ aws }, 'general-c4x9m', retired);
  for (const { instance, eni } of [web, database]) {
    for (const each of [instance, eni]) aws.patch(each, { SubnetId: inSubnet.subnet });
  }
  aws.put(
    cniEni(cluster, inSubnet),
    cniEni('old-shop/second', { ...inSubnet, attachedTo: database.id, deleteOnTermination: false }),
    // Were it attached, any scan of the demo would see it in use, which starts its grace anew.
    csiVolume('data-orders-0', retired),
  );

  aws.put(
    cniEni('old-shop/untagged', { ...inSubnet, cluster: null }),
    plainInstance('office-vpn', { vpc, type: 't3.small', tags: { Name: 'office-vpn' } }),
    serviceEni('Interface for NAT Gateway nat-05d2c7e1b9a8f3046', 'nat_gateway', inSubnet),
    serviceEni('VPC Endpoint Interface vpce-0b61f4a9c3d7e2058', 'vpc_endpoint', inSubnet),
    plainSecurityGroup(`GuardDutyManagedSecurityGroup-${vpc}`, { vpc, tags: { GuardDutyManaged: 'true' } }),
    plainSecurityGroup('default', { vpc, description: 'default VPC security group' }),
  );
  return { retiredCluster: cluster, region: EKS.region };
}
