import { persistentVolume } from '../kubernetes/builders.ts';
import type { Cluster } from '../kubernetes/cluster.ts';
import { registeredNode } from '../kubernetes/karpenter-builders.ts';
import { nameGenerator, uuidFor } from '../names.ts';
import type { Sandbox } from '../sandbox.ts';
import { karpenterInstallation, LEADER_LEASE } from '../scenarios/lifecycle-builders.ts';
import { ago, days, hours, minutes } from '../time.ts';
import { cniEni, csiVolume, plainEni, plainInstance, plainVolume } from './builders.ts';
import type { Ec2 } from './ec2.ts';
import { plantBalancers } from './elb/scenario.ts';
import { addEksMachine, addLeakedInstance, eksMachine } from './machines.ts';
import { EKS, idOf } from './resources.ts';
import { controlPlaneEni } from './retired.ts';

const HEALTHY_MACHINES = 12;
const LEAKED_ENIS = 23;
const SECOND_SUBNET = 'subnet-0d1e2f3a4b5c60002';
const RETIRED_CLUSTER = 'old-staging';

export interface PlantedEks {
  context: string;
  /** The ids of the orphans, sorted. */
  leakedInstances: string[];
  leakedEnis: string[];
  /** The id of a volume whose PersistentVolume is gone. */
  abandonedVolume: string;
  /** The name of a load balancer whose Ingress is gone, and which takes its groups with it. */
  leakedBalancer: string;
  /** A Node whose instance is gone, for `repair`. */
  staleNode: string;
  /** A cluster that left an instance, an interface and a volume behind, for `--retired-cluster`. */
  retiredCluster: string;
}

/** An EKS cluster with some of every verdict that readable sources can give. */
export async function plantEks(sandbox: Sandbox): Promise<PlantedEks> {
  const cluster = await sandbox.addCluster(EKS.context);
  const { aws } = sandbox;
  const nameFor = nameGenerator(`${sandbox.seed}/eks`);

  aws.subnets.put(EKS.subnet, { name: 'private-a', cidr: '10.0.0.0/23' });
  aws.subnets.put(SECOND_SUBNET, { name: 'private-b', cidr: '10.0.2.0/23' });
  cluster.put(...karpenterInstallation('1.8.2'));
  cluster.keepRenewing(LEADER_LEASE, 'kube-system');
  const machines = Array.from({ length: HEALTHY_MACHINES }, () => addEksMachine({ cluster, aws }, nameFor('general')));
  aws.put(...machines.map(({ id }) => cniEni(`second/${id}`, { attachedTo: id })));
  const liveInstance = machines[0]?.id ?? '';

  const leakedEnis = Array.from({ length: LEAKED_ENIS }, (_, index) =>
    cniEni(nameFor('leak'), { ageMs: hours(7 + index * 11), subnet: index % 3 === 0 ? SECOND_SUBNET : EKS.subnet }),
  );
  aws.put(...leakedEnis);
  const leakedInstances = [
    addLeakedInstance({ aws }, nameFor('gpu'), { type: 'g5.xlarge', ageMs: days(16) }),
    addLeakedInstance({ aws }, nameFor('batch'), { type: 'c6i.4xlarge', ageMs: days(5) }),
  ];

  const stale = eksMachine(nameFor('general'));
  const leftover = { ready: false, owner: undefined, finalizers: [] };
  cluster.put(registeredNode(stale.nodeName, stale.claim, leftover));

  plantLookAlikes(aws, cluster, liveInstance, nameFor);
  const abandonedVolume = plantVolumes(aws, cluster, liveInstance);
  const leakedBalancer = plantBalancers({ aws, cluster }, liveInstance);

  const retired = { cluster: RETIRED_CLUSTER, vpc: 'vpc-0f9e8d7c6b5a40312', ageMs: days(63) };
  addLeakedInstance({ aws }, nameFor('general'), retired);
  aws.put(cniEni('old-staging', retired), csiVolume('data-mysql-0', retired));

  aws.put(controlPlaneEni(EKS.clusterName));
  cluster.runsControllers = true;
  return {
    context: EKS.context,
    leakedInstances: leakedInstances.map(({ id }) => id).sort(),
    leakedEnis: leakedEnis.map(idOf).sort(),
    abandonedVolume,
    leakedBalancer,
    staleNode: stale.nodeName,
    retiredCluster: RETIRED_CLUSTER,
  };
}

function plantLookAlikes(aws: Ec2, cluster: Cluster, liveInstance: string, nameFor: (prefix: string) => string): void {
  addLeakedInstance({ aws }, nameFor('batch'), { tags: { 'flotsam-keep': 'incident 4127' } });
  const withData = addLeakedInstance({ aws }, nameFor('batch'));
  const balancer = {
    Description: 'ELB net/storefront',
    InterfaceType: 'network_load_balancer',
    RequesterManaged: true,
  };
  const attaching = cniEni('attaching', { instance: liveInstance, ageMs: minutes(1) });
  aws.put(
    plainVolume('scratch', { attachedTo: withData.id, deleteOnTermination: true, sizeGib: 500 }),
    plainInstance('bastion', { type: 't3.medium', tags: { Name: 'bastion' } }),
    plainEni('balancer', { overrides: { ...balancer, Status: 'in-use' } }),
    cniEni('nameless', { cluster: null, ageMs: days(40) }),
    attaching,
  );
  cluster.onHeartbeat(() => {
    if (aws.has(attaching)) aws.tag(attaching, { 'node.k8s.amazonaws.com/createdAt': ago(minutes(1)) });
  });
}

/** Returns the id of the abandoned one. */
function plantVolumes(aws: Ec2, cluster: Cluster, liveInstance: string): string {
  const namespace = 'shop';
  for (const [name, attachedTo] of Object.entries({ 'data-postgres-0': liveInstance, 'nightly-reports': undefined })) {
    const volume = csiVolume(name, { namespace, attachedTo });
    aws.put(volume);
    const spec = { driver: 'ebs.csi.aws.com', volumeHandle: volume.VolumeId, claim: { namespace, name } };
    cluster.put(persistentVolume(`pvc-${uuidFor(name)}`, spec));
  }
  const abandoned = csiVolume('data-kafka-2', { namespace: 'events', sizeGib: 1000, ageMs: days(90) });
  aws.put(abandoned);
  return abandoned.VolumeId;
}
