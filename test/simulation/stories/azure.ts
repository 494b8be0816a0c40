import { azure } from '../../../src/providers/azure/cloud.ts';
import type { AzureRequest } from '../../../src/providers/azure/writes.ts';
import type { Blueprint, Thing } from '../world/thing.ts';
import { MINUTE, SECOND, stamp } from '../world/timeline.ts';
import { MID_SWEEP, type Cluster, type Story, type World } from '../world/world.ts';
import { aftermath } from './aftermath.ts';
import { createObject, idleDisk, volumeLife } from './cluster.ts';
import { createClaim, machineLife, NODE_POOL, type Claim } from './karpenter.ts';
import { strayLease } from './kubelet.ts';
import type { CloudModel, Holding, Launched } from './model.ts';

const SUBSCRIPTION = 'sub';
/** What the cloud provider calls a cluster unless it is told otherwise, as on AKS. */
const DEFAULT_CLUSTER_NAME = 'kubernetes';
const RESERVATION_MS = 3 * MINUTE;
const TYPES = {
  'azure-nic': 'Microsoft.Network/networkInterfaces',
  'azure-vm': 'Microsoft.Compute/virtualMachines',
  'azure-disk': 'Microsoft.Compute/disks',
  'azure-public-ip': 'Microsoft.Network/publicIPAddresses',
};

export const azureModel: CloudModel = {
  cloud: azure,
  requestsASweep: 36,
  hasIndex: true,
  needsNoGrace: true,
  readDirectly: (item) => ({ ...item, createdTime: undefined }),
  locate: ({ scope }) => ({ scope: { side: 'azure', account: SUBSCRIPTION, group: scope }, home: scope }),

  decode(untyped) {
    const request = untyped as AzureRequest;
    if (request.verb === 'snapshot') return { verb: 'snapshot', list: 'azure-disks', id: request.disk.id };
    return { verb: 'delete', list: request.source.name, id: request.id };
  },

  found(world, cluster) {
    const id = groupId(cluster);
    if (world.find(cluster.scope, 'azure-resource-group', id)) return;
    world.create(cluster, {
      home: cluster.scope,
      list: 'azure-resource-group',
      id,
      name: cluster.scope,
      render: () => ({ id, name: cluster.scope, tags: { 'aks-managed-cluster-name': cluster.name }, properties: {} }),
    });
  },

  createSystemMachine: (_, cluster, name) =>
    `azure://${groupId(cluster)}/providers/Microsoft.Compute/virtualMachineScaleSets/${name}/virtualMachines/0`,
  launch: (world, cluster, claimName) => launchOn(world, cluster, createClaimsNic(world, cluster, claimName)),
  holdings: [serviceAddress, serviceAddress, (world, cluster) => idleDisk(world, cluster, createDisk)],
  plots: [launch, launch, failedLaunch, failedLaunch, handMadeNic, csiDisk, loadBalancer, managedMachine, strayLease],
};

function groupId({ scope }: Cluster): string {
  return `/subscriptions/${SUBSCRIPTION}/resourceGroups/${scope}`;
}

function createResource(
  world: World,
  cluster: Cluster,
  blueprint: Pick<Blueprint, 'name' | 'marks' | 'needsReview'> & { kind: keyof typeof TYPES },
  propertiesOf: (thing: Thing, created: string) => object,
): Thing {
  const { kind, name } = blueprint;
  const id = `${groupId(cluster)}/providers/${TYPES[kind]}/${name}`;
  const created = stamp(world.now + world.cloudLeadMs);
  return world.create(cluster, {
    ...blueprint,
    home: cluster.scope,
    list: `${kind}s`,
    id,
    render: (thing) => ({
      id,
      name,
      tags: thing.marks,
      createdTime: created,
      managedBy: kind === 'azure-disk' ? thing.holder?.id : undefined,
      properties: propertiesOf(thing, created),
    }),
  });
}

function karpenterTags({ name }: Cluster): Record<string, string> {
  return { 'karpenter.sh_nodepool': NODE_POOL, 'karpenter.azure.com_cluster': name };
}

function createNic(world: World, cluster: Cluster, name: string, marks?: Record<string, string>): Thing {
  const nic = createResource(world, cluster, { kind: 'azure-nic', name, marks, needsReview: !marks }, (thing) => ({
    resourceGuid: thing.uid,
    virtualMachine: thing.holder && { id: thing.holder.id },
    ipConfigurations: [{ properties: { subnet: { id: 'subnets/nodes' } } }],
  }));
  world.bar([nic], 'live');
  return nic;
}

export function createClaimsNic(world: World, cluster: Cluster, claimName: string): Thing {
  return createNic(world, cluster, `aks-${claimName}`, karpenterTags(cluster));
}

function createDisk(world: World, cluster: Cluster, name: string, osType?: string): Thing {
  const marks: Record<string, string> = osType
    ? {}
    : { 'k8s-azure-created-by': 'kubernetes-azure-dd', 'kubernetes.io-created-for-pv-name': name };
  return createResource(world, cluster, { kind: 'azure-disk', name, marks, needsReview: true }, (thing, created) => ({
    uniqueId: thing.uid,
    timeCreated: created,
    osType,
    diskState: thing.holder ? 'Attached' : 'Unattached',
  }));
}

/** It takes its NIC and its OS disk along. */
function createVm(world: World, cluster: Cluster, nic: Thing, marks?: Record<string, string>, osDisk?: Thing): Thing {
  const attached = ({ id, name }: Thing, deleteOption = 'Delete'): object => ({
    name,
    deleteOption,
    managedDisk: { id },
  });
  const vm = createResource(world, cluster, { kind: 'azure-vm', name: nic.name, marks }, (thing, created) => ({
    vmId: thing.uid,
    timeCreated: created,
    networkProfile: { networkInterfaces: [{ id: nic.id, properties: { deleteOption: 'Delete' } }] },
    storageProfile: {
      osDisk: osDisk && attached(osDisk),
      dataDisks: [
        ...thing.takes.filter((taken) => taken !== nic && taken !== osDisk).map((disk) => attached(disk)),
        ...thing.keeps.map((disk) => attached(disk, 'Detach')),
      ],
    },
  }));
  vm.takes = osDisk ? [nic, osDisk] : [nic];
  for (const part of vm.takes) world.attach(part, vm);
  return vm;
}

function launchOn(world: World, cluster: Cluster, nic: Thing): Launched {
  const osDisk = world.random.chance(0.4) ? createDisk(world, cluster, nic.name, 'Linux') : undefined;
  const machine = createVm(world, cluster, nic, karpenterTags(cluster), osDisk);
  world.bar([machine, ...machine.takes], 'live');
  const attach = (among: Thing[]): Thing => {
    const disk = createDisk(world, cluster, `pvc-${world.serial()}`);
    among.push(disk);
    world.attach(disk, machine);
    world.publish(machine);
    world.bar([disk], 'data', machine.list);
    return disk;
  };
  return {
    machine,
    providerId: `azure://${machine.id.toLowerCase()}`,
    nodeName: nic.name,
    attachData: () => machine.tiedTo.push(attach(machine.takes)),
    mountVolume: () => attach(machine.keeps),
  };
}

/** Karpenter creates the claim, then the NIC, then the VM. */
function* launch(world: World, cluster: Cluster): Story {
  const claim = createClaim(world, cluster);
  yield world.beat();
  const nic = createClaimsNic(world, cluster, claim.name);
  yield world.random.chance(0.25) ? MID_SWEEP : world.beat();
  if (!nic.exists) return world.remove(claim.object);
  yield* machineLife(world, cluster, claim, launchOn(world, cluster, nic));
}

/** The VM cannot be created, and the NIC's reservation outlasts Karpenter's one try to delete it. */
function* failedLaunch(world: World, cluster: Cluster): Story {
  const claim = createClaim(world, cluster);
  yield world.beat();
  const nic = createClaimsNic(world, cluster, claim.name);
  yield world.beat();
  nic.reservedUntil = world.now + RESERVATION_MS;
  world.remove(claim.object);
  world.abandon([nic]);
  function* resume(restored: Claim, needed: Thing): Story {
    yield world.random.pick([SECOND, MID_SWEEP]);
    if (!needed.exists) return world.remove(restored.object);
    const vm = createVm(world, cluster, needed, karpenterTags(cluster));
    world.bar([vm], 'live');
    restored.own(vm, `azure://${vm.id}`);
  }
  yield* aftermath(world, [nic], {
    // A backup is restored, claims and all.
    *revive() {
      const restored = createClaim(world, cluster, claim.name);
      world.bar([nic], 'live', 'nodeclaims');
      yield* resume(restored, nic);
    },
    *reuseName() {
      world.remove(nic);
      const restored = createClaim(world, cluster, claim.name);
      yield world.beat();
      yield* resume(restored, createClaimsNic(world, cluster, claim.name));
    },
  });
}

/** A person's script makes a NIC and, within minutes, its VM. Until then nothing shows that it is needed. */
function* handMadeNic(world: World, cluster: Cluster): Story {
  const name = `jump-${world.serial()}`;
  function* build(nic: Thing): Story {
    yield world.random.between(SECOND, 3 * MINUTE);
    if (nic.exists) world.bar([createVm(world, cluster, nic)], 'foreign');
  }

  const nic = createNic(world, cluster, name);
  if (world.random.chance(0.3)) return yield* build(nic);
  world.abandon([nic]);
  yield* aftermath(world, [nic], {
    *reuseName() {
      world.remove(nic);
      yield* build(createNic(world, cluster, name));
    },
  });
}

/** AKS makes these for Karpenter, under names that no NodeClaim has. */
function* managedMachine(world: World, cluster: Cluster): Story {
  const marks = { ...karpenterTags(cluster), 'karpenter.azure.com_aksmachine_nodeclaim': 'general-abcde' };
  const nic = createNic(world, cluster, `aks-pool-${world.serial()}-vm`, marks);
  world.bar([nic], 'foreign');
  yield MID_SWEEP;
  if (nic.exists) world.bar([createVm(world, cluster, nic, marks)], 'foreign');
}

function csiDisk(world: World, cluster: Cluster): Story {
  return volumeLife(world, cluster, createDisk);
}

/** A LoadBalancer Service and its address. */
class Frontend {
  readonly service: Thing;
  readonly ipAddress: string;
  private readonly digits: string;

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
  ) {
    const serial = world.serial();
    this.digits = serial.padEnd(31, 'f');
    this.ipAddress = `192.0.2.${Number(serial) % 250}`;
    this.service = this.createService(`web-${serial}`, undefined, `${this.digits}0`);
  }

  createService(name: string, loadBalancerIP?: string, uid?: string): Thing {
    return createObject(this.world, this.cluster, {
      list: 'services',
      namespace: 'shop',
      name,
      uid,
      body: () => ({ spec: { type: 'LoadBalancer', loadBalancerIP } }),
    });
  }

  /** Without a cluster's name, it is one that a person made. */
  createAddress(clusterName?: string): Thing {
    const { world, cluster, ipAddress } = this;
    const marks: Record<string, string> = clusterName
      ? { 'k8s-azure-service': `shop/${this.service.name}`, 'k8s-azure-cluster-name': clusterName }
      : {};
    const name = `kubernetes-a${this.digits}`;
    const address = createResource(world, cluster, { kind: 'azure-public-ip', name, marks }, (thing) => ({
      resourceGuid: thing.uid,
      ipAddress,
    }));
    address.isDoubtful = cluster.sharesScope === true;
    world.bar([address], clusterName ? 'live' : 'foreign');
    return address;
  }
}

export function serviceAddress(world: World, cluster: Cluster): Holding {
  const frontend = new Frontend(world, cluster);
  const { service } = frontend;
  const resource = frontend.createAddress(DEFAULT_CLUSTER_NAME);
  return { resource, owners: [service], createOwner: () => frontend.createService(service.name, frontend.ipAddress) };
}

/** A Service's finalizer is stripped, so its address stays. */
function* loadBalancer(world: World, cluster: Cluster): Story {
  const { random } = world;
  const frontend = new Frontend(world, cluster);
  const { service } = frontend;
  yield world.beat();
  // It is assumed that a neighbour with the default name shows in some other way, and this one may not.
  const address = frontend.createAddress(cluster.home === 'ours' ? DEFAULT_CLUSTER_NAME : cluster.name);
  if (random.chance(0.25)) return;
  yield world.beat();
  world.remove(service);
  world.abandon([address]);
  yield* aftermath(world, [address], {
    *revive() {
      if (random.chance(0.5)) frontend.createService(service.name);
      else frontend.createService(`next-${service.name}`, frontend.ipAddress);
      world.bar([address], 'live', 'services');
      yield 0;
    },
    *reuseName() {
      world.remove(address);
      yield world.beat();
      frontend.createAddress();
    },
  });
}
