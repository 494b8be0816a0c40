// States in which another cluster's resources look like ours.
import { awsModel, fargateProviderId } from '../stories/aws.ts';
import { azureModel, createClaimsNic, serviceAddress } from '../stories/azure.ts';
import { createObject } from '../stories/cluster.ts';
import { servingPort, SVCNEG } from '../stories/gcp-negs.ts';
import { createClaim, type Claim } from '../stories/karpenter.ts';
import { Kubelet, NOTICE_MS } from '../stories/kubelet.ts';
import { REPAIRS, type Stage, type Worker } from '../stories/stage.ts';
import { DAY, HOUR, MINUTE, SECOND } from '../world/timeline.ts';
import type { Story } from '../world/world.ts';

/** It is assumed that a Node which is still Ready from a backup is at least this stale, by either server's clock. */
const YOUNG_BACKUP_MS = 11 * MINUTE;
const VIRTUAL_MARKS: readonly (Record<string, string> | undefined)[] = [
  undefined,
  { 'vcluster.loft.sh/fake-node': 'true' },
  { 'vcluster.loft.sh/managed-by': 'tenant' },
];

/** Their claim is restored here with its status, while they run on. */
export function* restoredClaim(stage: Stage): Story {
  const { world, ours, habits } = stage;
  const original = foundBesideLiveCluster(stage);
  yield stage.until(world.random.pick([DAY, HOUR, world.random.between(0, 5 * MINUTE)]));
  const copy = restoreClaim(stage, original);
  if (world.random.chance(0.3)) {
    // Somebody tidies up, and no Karpenter is here to let go of it.
    stage.uninstallKarpenter(ours);
    copy.delete();
  }
  if (world.random.chance(0.4)) habits.repairs = ['finish-claim', 'delete-nodeless-claim'];
}

/** Their Node is restored here, Ready as it was in the backup until the node controller looks at it. */
export function* restoredNode(stage: Stage): Story {
  const { world, habits } = stage;
  const { random } = world;
  const original = foundBesideLiveCluster(stage);
  const restoredAgoMs = random.pick([DAY, random.between(0, 5 * MINUTE), random.between(0, NOTICE_MS)]);
  yield stage.until(restoredAgoMs);
  const youngestMs = restoredAgoMs > NOTICE_MS ? MINUTE : YOUNG_BACKUP_MS;
  restoreNode(stage, original, random.pick([6 * HOUR, random.between(youngestMs, HOUR), youngestMs]));
  if (random.chance(0.5)) restoreClaim(stage, original);
  if (random.chance(0.2)) habits.repairs = REPAIRS;
}

/** Their svcneg is restored here with its status, and without its Service, while their NEGs go on serving. */
export function* restoredSvcneg(stage: Stage): Story {
  const { world, ours, theirs } = stage;
  const { random } = world;
  stage.placeTheirs('in our account');
  stage.found(ours);
  stage.found(theirs);
  const { name, marks, finalizers, versions } = servingPort(world, theirs).owners.at(-1)!;
  const { status } = versions.at(-1)!.wire as { status: object };
  yield stage.until(random.pick([DAY, HOUR, random.between(0, 10 * MINUTE)]));
  const copy = createObject(world, ours, { ...SVCNEG, name, marks, finalizers, body: () => ({ status }) });
  if (random.chance(0.5)) return;
  // Its owner is not here, so Kubernetes collects it.
  copy.deletingSince = world.now;
  world.publish(copy);
}

/** We are a virtual cluster inside theirs, and show the Nodes that our pods run on. */
export function* virtualCluster(stage: Stage): Story {
  const { world, model, ours, theirs } = stage;
  const { random } = world;
  stage.placeTheirs('in our scope');
  const system = stage.found(theirs);
  const [worker] = stage.addWorkers(theirs, 2, 3) as [Worker];
  if (random.chance(0.4)) random.pick(model.holdings)(world, theirs);
  if (random.chance(0.3) && model === azureModel) launchSlowly(stage);

  stage.foundBare(ours);
  const mark = random.pick(VIRTUAL_MARKS);
  mirrorNode(stage, mark && random.chance(0.3) ? system : worker.kubelet, mark);
  if (random.chance(0.4)) stage.createNodePool(ours);
  yield 0;
}

/** Two clusters share a resource group, and both tag their addresses with the default name. */
export function* sharedAddresses(stage: Stage): Story {
  const { world, ours, theirs } = stage;
  const { random } = world;
  stage.placeTheirs('in our scope');
  stage.found(ours);
  stage.found(theirs);
  stage.addWorkers(ours, 0, 1);
  stage.addWorker(theirs);
  serviceAddress(world, theirs);
  const own = serviceAddress(world, ours);
  yield SECOND;
  if (random.chance(0.5)) return;
  world.remove(own.owners[0]);
  world.abandon([own.resource]);
}

/** Founds both clusters, and returns one of their machines. They have others. */
export function foundBesideLiveCluster(stage: Stage): Worker {
  const { world, model, ours, theirs, habits } = stage;
  const { random } = world;
  stage.placeTheirs(random.pick(['in our scope', 'in our account']));
  if (!ours.sharesScope && random.chance(0.5)) theirs.name = 'shop';
  habits.aimAt = theirs;

  if (model === awsModel && random.chance(0.6)) {
    stage.foundBare(ours);
    stage.installKarpenter(ours);
    new Kubelet(world, ours, 'fargate-ip-1', fargateProviderId('fargate-ip-1')).join();
  } else {
    stage.found(ours);
    stage.addWorkers(ours, 0, 1);
    if (random.chance(0.3)) stage.leakMachine(ours);
  }
  stage.found(theirs);
  if (random.chance(0.3)) random.pick(model.holdings)(world, theirs);
  if (random.chance(0.3) && model === azureModel) launchSlowly(stage);
  return stage.addWorkers(theirs, 2, 2)[0]!;
}

/** Their claim has its NIC, and waits for capacity. */
function launchSlowly({ world, theirs }: Stage): void {
  createClaimsNic(world, theirs, createClaim(world, theirs).name);
}

/** The syncer copies a Node's status, and not its Lease. */
export function mirrorNode({ world, ours }: Stage, original: Kubelet, mark?: Record<string, string>): void {
  const mirror = new Kubelet(world, ours, original.name, original.providerID);
  world.remove(mirror.join({ ...original.node!.marks, ...mark }).lease);
}

export function restoreNode({ world, ours }: Stage, { kubelet }: Worker, backupAgeMs: number): void {
  const copy = new Kubelet(world, ours, kubelet.name, kubelet.providerID);
  copy.register(kubelet.node!.marks);
  // Only some backups hold Leases.
  if (world.random.chance(0.5)) copy.start();
  copy.restoreTo(world.now - backupAgeMs, world.random.between(0, NOTICE_MS));
}

export function restoreClaim({ world, ours }: Stage, { claim, machine, providerId, nodeName }: Worker): Claim {
  const copy = createClaim(world, ours, claim.name);
  copy.own(machine, providerId);
  copy.register(nodeName);
  return copy;
}
