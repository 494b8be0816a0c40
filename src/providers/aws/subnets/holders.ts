// Whose the addresses of each interface are.

import { seenItems } from '../../../engine/model/source.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import type { SubnetHolder } from '../../../engine/model/subnet.ts';
import { liveNodes, providerIdsOf } from '../../kubernetes/live-nodes.ts';
import { providerIdsSeen } from '../../kubernetes/lookups.ts';
import { nodes } from '../../kubernetes/sources.ts';
import { namesOn } from '../binding.ts';
import { enis, type Eni } from '../descriptors/eni.ts';
import { instances, type Instance } from '../descriptors/instance.ts';
import { interfaceDescription, loadBalancers } from '../descriptors/load-balancer.ts';
import { clusterNamesOf } from '../marks.ts';
import { addressesHeldBy } from '../rules/eni.ts';
import { instanceIdOf } from '../scope.ts';

const BALANCER = /^ELB (?:(?:app|net|gwy)\/)?([^/]+)/;
const BRANCH = 'aws-k8s-branch-eni';
const TRUNK_TAG = 'vpcresources.k8s.aws/trunk-eni-id';

/** An interface has no owner field. AWS's services say whose it is in its description. */
const SERVICES: [description: RegExp, name: string][] = [
  [/^Amazon EKS (\S+)$/, 'EKS control plane $1'],
  [/^Interface for NAT Gateway (\S+)$/, 'NAT gateway $1'],
  [/^VPC Endpoint Interface (\S+)$/, 'VPC endpoint $1'],
  [/^EFS mount target for (\S+).*$/, 'EFS $1'],
  [/^AWS Lambda VPC ENI-(.+?)(?:-[0-9a-f-]{36})?$/, 'Lambda $1'],
  [/^RDSNetworkInterface$/, 'RDS'],
  [/^Network Interface for Transit Gateway Attachment (\S+)$/, 'transit gateway attachment $1'],
];

/** The region's interfaces, and which of its instances are the cluster's. */
export class Interfaces {
  readonly all: readonly Eni[];
  /** The instances that a Node or a claim names, by id. */
  readonly machines: ReadonlyMap<string, Instance>;
  /** The ids of the live Nodes' instances. */
  private readonly live: ReadonlySet<string | undefined>;
  private readonly instances: ReadonlyMap<string, Instance>;
  private readonly clusterNames: readonly string[];
  private readonly nodeNames: ReadonlyMap<string | undefined, string>;
  /** A live Fargate Node is one pod, and has no instance. By address. */
  private readonly fargateNodes: ReadonlyMap<string | undefined, string>;
  /** Their ids, by the description of their interfaces. */
  private readonly balancers: ReadonlyMap<string | undefined, string>;

  constructor(facts: Facts, now: number) {
    const live = liveNodes(facts, now);
    const named = new Set(providerIdsSeen(facts).map(instanceIdOf));
    const existing = seenItems(facts.read(instances)).filter(({ isGone }) => !isGone);
    const allNodes = seenItems(facts.read(nodes));
    this.live = new Set(providerIdsOf(live).map(instanceIdOf));
    this.all = withBranchesAttached(seenItems(facts.read(enis)));
    this.instances = new Map(existing.map((instance) => [instance.id, instance]));
    this.machines = new Map([...this.instances].filter(([id]) => named.has(id)));
    this.clusterNames = namesOn([...this.machines.values()]);
    this.nodeNames = new Map(
      allNodes.map(({ spec, metadata }) => [instanceIdOf(spec.providerID ?? ''), metadata.name]),
    );
    this.balancers = new Map(seenItems(facts.read(loadBalancers)).map((each) => [interfaceDescription(each), each.id]));
    this.fargateNodes = new Map(
      live
        .filter(({ metadata }) => metadata.name.startsWith('fargate-'))
        .flatMap(({ status, metadata }) => (status.addresses ?? []).map(({ address }) => [address, metadata.name])),
    );
  }

  /** The cluster's machine that it is attached to. */
  machineOf({ Attachment }: Eni): Instance | undefined {
    return this.machines.get(Attachment?.InstanceId ?? '');
  }

  /** It is attached to a live Node. */
  isLive(eni: Eni): boolean {
    const machine = this.machineOf(eni);
    return machine !== undefined && this.live.has(machine.id);
  }

  /** The id of what a delete must take to free it. A load balancer's interfaces go with that. */
  resourceIdOf(eni: Eni): string {
    return this.balancers.get(eni.Description) ?? eni.id;
  }

  /** It has the address that its machine is known by. */
  isPrimary(eni: Eni): boolean {
    const address = this.machineOf(eni)?.PrivateIpAddress;
    return address !== undefined && eni.PrivateIpAddresses.some((each) => each.PrivateIpAddress === address);
  }

  holdersOf(eni: Eni): SubnetHolder[] {
    const held = { addresses: addressesHeldBy(eni), resourceId: this.resourceIdOf(eni) };
    const machine = this.machineOf(eni);
    if (!machine) return [{ ...this.ownerOf(eni), ...held }];
    const name = this.nodeNames.get(machine.id) ?? machine.id;
    if (!this.isLive(eni)) return [{ ...held, type: 'not-live', name }];
    const own = this.isPrimary(eni) ? 1 : 0;
    const holders: SubnetHolder[] = [
      { ...held, type: 'nodes', name, addresses: own },
      { ...held, type: 'pods', name, addresses: held.addresses - own },
    ];
    return holders.filter(({ addresses }) => addresses > 0);
  }

  private ownerOf(eni: Eni): Pick<SubnetHolder, 'type' | 'name'> {
    const { Description: description = '', InterfaceType: type = 'interface', Attachment } = eni;
    const balancer = BALANCER.exec(description)?.[1];
    if (balancer !== undefined) return { type: 'load-balancers', name: balancer };
    const [pattern, service = ''] = SERVICES.find(([each]) => each.test(description)) ?? [];
    if (pattern) return { type: 'services', name: description.replace(pattern, service) };
    const fargateNode = this.fargateNodes.get(eni.PrivateIpAddresses[0]?.PrivateIpAddress ?? '');
    if (fargateNode !== undefined) return { type: 'pods', name: fargateNode };

    const instance = this.instances.get(Attachment?.InstanceId ?? '');
    const clusters = [...clusterNamesOf(eni), ...(instance ? clusterNamesOf(instance) : [])];
    const isOurs = clusters.some((name) => this.clusterNames.includes(name));
    if (clusters[0] !== undefined && !isOurs) return { type: 'other', name: `cluster ${clusters[0]}` };
    if (description === BRANCH)
      return { type: isOurs && eni.Status === 'in-use' ? 'pods' : 'other', name: 'pods with security groups' };
    if (instance) return { type: 'other', name: instance.tags.Name || instance.id };
    if (eni.RequesterManaged || type !== 'interface') return { type: 'services', name: description || type };
    return { type: 'other', name: eni.id };
  }
}

/** A pod with security groups has a branch interface. EC2 shows it no attachment, and it is on its trunk's machine. */
function withBranchesAttached(all: readonly Eni[]): Eni[] {
  const attachments = new Map(all.map(({ id, Attachment }) => [id, Attachment]));
  return all.map((eni) => {
    const trunk = eni.Description === BRANCH && eni.Status === 'in-use' && attachments.get(eni.tags[TRUNK_TAG] ?? '');
    return trunk ? { ...eni, Attachment: trunk } : eni;
  });
}
