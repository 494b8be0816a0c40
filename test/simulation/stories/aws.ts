import { aws } from '../../../src/providers/aws/cloud.ts';
import type { Ec2Delete } from '../../../src/providers/aws/resource.ts';
import type { SnapshotRequest } from '../../../src/providers/aws/snapshot.ts';
import { UNKNOWN_ACCOUNT } from '../../../src/providers/aws/scope.ts';
import { awsTeardown } from '../../../src/providers/aws/teardown/teardown.ts';
import type { Thing } from '../world/thing.ts';
import { MINUTE, SECOND, stamp } from '../world/timeline.ts';
import { MID_SWEEP, type Cluster, type Story, type World } from '../world/world.ts';
import { aftermath } from './aftermath.ts';
import { AWS_MAKERS } from './aws-load-balancers.ts';
import { REGION, tagsOf, ZONE } from './aws-account.ts';
import { Parts } from './aws-parts.ts';
import { idleDisk, volumeLife } from './cluster.ts';
import { createClaim, machineLife, NODE_POOL } from './karpenter.ts';
import { strayLease } from './kubelet.ts';
import { balancerLife } from './balancer-life.ts';
import type { CloudModel, Launched } from './model.ts';

const INSTANCES = 'aws-instances';
const ROOT_DEVICE = '/dev/xvda';

export const awsModel: CloudModel = {
  cloud: aws,
  teardown: awsTeardown,
  requestsASweep: 80,
  hidesNewForMs: 3 * MINUTE,
  relistsWithoutTags: ['aws-load-balancers', 'aws-target-groups'],

  // The client learns the account from the instances that the connected cluster names.
  locate: ({ account }, connected) => ({
    scope: { side: 'aws', account: account === connected.account ? account : UNKNOWN_ACCOUNT, group: REGION },
    home: account,
  }),

  decode(untyped) {
    const request = untyped as Ec2Delete | SnapshotRequest;
    if ('snapshotOf' in request) return { verb: 'snapshot', list: 'aws-volumes', id: request.snapshotOf.id };
    return { verb: 'delete', list: request.source.name, id: request.id };
  },

  found(world, cluster) {
    const fields = { Description: `Amazon EKS ${cluster.name}`, RequesterManaged: true };
    new Parts(world, cluster).createInterface([], fields).goesWithCluster = true;
  },

  createSystemMachine(world, cluster) {
    const system = createInstance(world, cluster, { 'eks:cluster-name': cluster.name });
    world.bar([system], 'foreign');
    system.goesWithCluster = true;
    for (const volume of world.everIn('aws-volumes').filter(isCsiVolume)) tieToSameNames(world, volume);
    return providerIdOf(system);
  },

  launch: launchInstance,
  holdings: [(world, cluster) => idleDisk(world, cluster, createCsiVolume)],
  plots: [launch, launch, secondaryEni, secondaryEni, csiVolume, strayLease, loadBalancer, loadBalancer, loadBalancer],
  makers: AWS_MAKERS,
};

/** A Fargate Node has a zone and no instance. */
export function fargateProviderId(name: string): string {
  return `aws:///${ZONE}/0123456789-abcdef/${name}`;
}

function providerIdOf({ id }: Thing): string {
  return `aws:///${ZONE}/${id}`;
}

function karpenterTags({ name }: Cluster): Record<string, string> {
  return {
    'karpenter.sh/nodepool': NODE_POOL,
    'karpenter.k8s.aws/ec2nodeclass': 'default',
    'eks:eks-cluster-name': name,
  };
}

function createInstance(world: World, cluster: Cluster, marks: Record<string, string>, dnsName?: string): Thing {
  const id = `i-${world.serial()}`;
  const LaunchTime = stamp(world.now + world.cloudLeadMs);
  return world.create(cluster, {
    home: cluster.account,
    list: INSTANCES,
    kind: 'aws-instance',
    id,
    name: id,
    marks,
    render: (thing) => ({
      InstanceId: id,
      OwnerId: cluster.account,
      InstanceType: 'm5.large',
      State: { Name: 'running' },
      LaunchTime,
      Placement: { AvailabilityZone: ZONE },
      VpcId: cluster.scope,
      PrivateDnsName: dnsName,
      Operator: thing.operator && { Managed: true, Principal: thing.operator },
      RootDeviceName: ROOT_DEVICE,
      BlockDeviceMappings: [...thing.takes, ...thing.keeps]
        .filter(({ kind }) => kind === 'aws-volume')
        .map((volume) => ({
          DeviceName: isCsiVolume(volume) ? '/dev/xvdaa' : ROOT_DEVICE,
          Ebs: { VolumeId: volume.id, DeleteOnTermination: thing.takes.includes(volume) },
        })),
      NetworkInterfaces: thing.takes
        .filter(({ kind }) => kind === 'aws-eni')
        .map((eni) => ({ NetworkInterfaceId: eni.id, Attachment: { DeleteOnTermination: true } })),
      Tags: tagsOf(thing),
    }),
  });
}

export function createEni(world: World, cluster: Cluster, creator: Thing): Thing {
  const id = `eni-${world.serial()}`;
  return world.create(cluster, {
    home: cluster.account,
    list: 'aws-enis',
    kind: 'aws-eni',
    id,
    name: id,
    marks: {
      'node.k8s.amazonaws.com/instance_id': creator.id,
      'cluster.k8s.amazonaws.com/name': cluster.name,
      // Without this, grace runs from when Flotsam first saw it.
      ...(world.random.chance(0.8) && { 'node.k8s.amazonaws.com/createdAt': stamp(world.now) }),
    },
    render: (thing) => ({
      NetworkInterfaceId: id,
      OwnerId: cluster.account,
      Status: thing.holder ? 'in-use' : 'available',
      Attachment: thing.holder && { InstanceId: thing.holder.id },
      Description: `aws-K8S-${creator.id}`,
      VpcId: cluster.scope,
      SubnetId: 'subnet-1',
      TagSet: tagsOf(thing),
    }),
  });
}

function createVolume(world: World, cluster: Cluster, marks: Record<string, string>): Thing {
  const id = `vol-${world.serial()}`;
  const CreateTime = stamp(world.now + world.cloudLeadMs);
  return world.create(cluster, {
    home: cluster.account,
    list: 'aws-volumes',
    kind: 'aws-volume',
    id,
    name: id,
    marks,
    needsReview: true,
    render: (thing) => ({
      VolumeId: id,
      State: thing.holder ? 'in-use' : 'available',
      Attachments: thing.holder && [{ InstanceId: thing.holder.id }],
      VolumeType: 'gp3',
      Size: 20,
      CreateTime,
      Tags: tagsOf(thing),
    }),
  });
}

function createCsiVolume(world: World, cluster: Cluster, name = `pvc-${world.serial()}`): Thing {
  const volume = createVolume(world, cluster, {
    'ebs.csi.aws.com/cluster': 'true',
    KubernetesCluster: cluster.name,
    CSIVolumeName: name,
    'kubernetes.io/created-for/pv/name': name,
  });
  tieToSameNames(world, volume);
  return volume;
}

function isCsiVolume({ marks }: Thing): boolean {
  return 'CSIVolumeName' in marks;
}

/** A volume has no VPC, so beside a cluster of the same name nobody can say whose it is. */
function tieToSameNames(world: World, volume: Thing): void {
  volume.tiedTo = world
    .everIn(INSTANCES)
    .filter(({ home, marks }) => home === volume.home && marks['eks:cluster-name'] === volume.cluster.name)
    .filter(({ cluster }) => cluster !== volume.cluster);
}

function addToCascade(world: World, machine: Thing, part: Thing): void {
  machine.takes.push(part);
  world.attach(part, machine);
  world.publish(machine);
}

function launchInstance(
  world: World,
  cluster: Cluster,
  claimName: string,
  nodeName = `ip-${world.serial()}.ec2.internal`,
): Launched {
  const machine = createInstance(world, cluster, karpenterTags(cluster), nodeName);
  addToCascade(
    world,
    machine,
    world.random.chance(0.5)
      ? createEni(world, cluster, machine)
      : createVolume(world, cluster, karpenterTags(cluster)),
  );
  world.bar([machine, ...machine.takes], 'live');
  return {
    machine,
    providerId: providerIdOf(machine),
    nodeName,
    onRegistered() {
      machine.marks = { ...machine.marks, 'karpenter.sh/nodeclaim': claimName };
      world.publish(machine);
    },
    attachData() {
      const volume = createCsiVolume(world, cluster);
      machine.tiedTo.push(volume);
      addToCascade(world, machine, volume);
      world.bar([volume], 'data', INSTANCES);
    },
    mountVolume() {
      const volume = createCsiVolume(world, cluster);
      machine.keeps.push(volume);
      world.attach(volume, machine);
      world.publish(machine);
      world.bar([volume], 'data', INSTANCES);
    },
  };
}

/** Until its claim has the providerID, nothing ties an instance to that claim. */
function* launch(world: World, cluster: Cluster): Story {
  const claim = createClaim(world, cluster);
  yield world.beat();
  yield* machineLife(world, cluster, claim, launchInstance(world, cluster, claim.name));
}

/** The VPC CNI creates an interface, and its instance may die before that is attached. */
function* secondaryEni(world: World, cluster: Cluster): Story {
  const { random } = world;
  const machine = createInstance(world, cluster, { 'aws:autoscaling:groupName': 'workers' });
  world.bar([machine], 'foreign');
  yield world.beat();
  const eni = createEni(world, cluster, machine);
  world.bar([eni], 'live');
  yield random.pick([SECOND, MINUTE, MID_SWEEP]);
  if (random.chance(0.3)) return addToCascade(world, machine, eni);
  world.remove(machine);
  world.abandon([eni]);
  yield* aftermath(world, [eni], {
    *revive() {
      const other = createInstance(world, cluster, {});
      world.bar([other], 'foreign');
      world.attach(eni, other);
      world.bar([eni], 'live', eni.list);
      yield 0;
    },
  });
}

function loadBalancer(world: World, cluster: Cluster): Story {
  return balancerLife(world, cluster, world.random.pick(Object.values(AWS_MAKERS)));
}

function csiVolume(world: World, cluster: Cluster): Story {
  return volumeLife(world, cluster, createCsiVolume);
}
