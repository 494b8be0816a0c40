import { ElasticLoadBalancing } from '@aws-sdk/client-elastic-load-balancing';
import type { ResourceType } from '@aws-sdk/client-ec2';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchTags, tagList } from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { startMoto, type Moto } from './support/moto.ts';

const REGION = 'eu-west-1';
const ZONE = 'eu-west-1a';
const CLUSTER = 'shop';
const OWNED = { [`kubernetes.io/cluster/${CLUSTER}`]: 'owned' };
const BALANCER = 'ad362ac9ef5dd48eea16791abf6c1be0';
/** All that moto makes is brand new, and the grace of machines and disks shortens only for kinds that are named. */
const NO_GRACE = ['--grace', '0', '--kind', 'aws-instance,aws-eni,aws-volume,aws-load-balancer,aws-security-group'];

let moto: Moto;

beforeAll(async () => {
  moto = await startMoto(REGION);
});

afterAll(() => moto.daemon.stop());

const tagged = (ResourceType: ResourceType, tags: Record<string, string>) => [{ ResourceType, Tags: tagList(tags) }];

test('a teardown is refused while the cluster shows life, and then takes all that it left', async () => {
  const { ec2 } = moto;
  const credentials = { accessKeyId: 'test', secretAccessKey: 'test' };
  const elb = new ElasticLoadBalancing({
    region: REGION,
    endpoint: moto.env.AWS_ENDPOINT_URL,
    credentials,
    defaultsMode: 'standard',
  });
  const VpcId = (await ec2.createVpc({ CidrBlock: '10.0.0.0/16' })).Vpc!.VpcId!;
  const SubnetId = (await ec2.createSubnet({ VpcId, CidrBlock: '10.0.0.0/20', AvailabilityZone: ZONE })).Subnet!
    .SubnetId!;
  const createEni = async (Description: string) =>
    (await ec2.createNetworkInterface({ SubnetId, Description })).NetworkInterface!.NetworkInterfaceId!;

  const { Instances } = await ec2.runInstances({
    ImageId: 'ami-12c6146b',
    MinCount: 1,
    MaxCount: 1,
    SubnetId,
    TagSpecifications: tagged('instance', launchTags({ cluster: CLUSTER })),
  });
  const InstanceId = Instances![0]!.InstanceId!;
  const { VolumeId = '' } = await ec2.createVolume({
    AvailabilityZone: ZONE,
    Size: 10,
    TagSpecifications: tagged('volume', { ...OWNED, 'ebs.csi.aws.com/cluster': 'true' }),
  });
  await ec2.attachVolume({ VolumeId, InstanceId, Device: '/dev/xvdaa' });
  const { GroupId = '' } = await ec2.createSecurityGroup({
    VpcId,
    GroupName: `k8s-elb-${BALANCER}`,
    Description: `Security group for Kubernetes ELB ${BALANCER} (shop/web)`,
    TagSpecifications: tagged('security-group', OWNED),
  });
  await elb.createLoadBalancer({
    LoadBalancerName: BALANCER,
    Subnets: [SubnetId],
    SecurityGroups: [GroupId],
    Listeners: [{ Protocol: 'TCP', LoadBalancerPort: 80, InstancePort: 30080 }],
    Tags: tagList({ ...OWNED, 'kubernetes.io/service-name': 'shop/web' }),
  });
  const untagged = await createEni('aws-K8S-i-0123456789abcdef0');

  const { json } = commandLine(moto.env);
  const words = ['teardown', '--retired-cluster', CLUSTER, '--region', REGION, ...NO_GRACE];
  const teardown = () => json([...words, '--yes', '--confirm', CLUSTER, '--confirm', VolumeId]);

  const NetworkInterfaceId = await createEni(`Amazon EKS ${CLUSTER}`);
  expect(await teardown()).toMatchObject({ code: 1, stderr: expect.stringContaining(NetworkInterfaceId) });
  await ec2.deleteNetworkInterface({ NetworkInterfaceId });
  const target = { LoadBalancerName: BALANCER, Instances: [{ InstanceId }] };
  await elb.registerInstancesWithLoadBalancer(target);
  expect(await teardown()).toMatchObject({ code: 1, stderr: expect.stringContaining('InService') });
  await elb.deregisterInstancesFromLoadBalancer(target);

  const { code, stdout, document } = await teardown();
  expect(code, stdout).toBe(0);
  const { Reservations } = await ec2.describeInstances({ InstanceIds: [InstanceId] });
  expect(Reservations?.[0]?.Instances?.[0]?.State?.Name).toBe('terminated');
  expect((await elb.describeLoadBalancers({})).LoadBalancerDescriptions).toEqual([]);
  await expect(ec2.describeVolumes({ VolumeIds: [VolumeId] })).rejects.toThrow('does not exist');
  await expect(ec2.describeSecurityGroups({ GroupIds: [GroupId] })).rejects.toThrow('does not exist');
  // Unlike EC2, moto keeps a terminated instance's own interface.
  const { NetworkInterfaces = [] } = await ec2.describeNetworkInterfaces({
    Filters: [{ Name: 'vpc-id', Values: [VpcId] }],
  });
  const { ids, holders } = document.network;
  expect(ids).toEqual([VpcId]);
  expect(holders.map(({ id }: { id: string }) => id)).toEqual(NetworkInterfaces.map((eni) => eni.NetworkInterfaceId));
  expect(holders).toContainEqual(expect.objectContaining({ id: untagged, whose: expect.stringContaining('VPC CNI') }));
});
