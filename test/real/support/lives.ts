// The orders in which a machine's life can go, on any cloud.
import { karpenterNic, machine, type MachineOptions, type Sandbox } from '../../../src/sandbox/index.ts';
import type { RealKubernetes } from './kubernetes.ts';
import { clusterSteps, type ClusterSteps } from './replay.ts';

export interface Life extends ClusterSteps {
  claimName: string;
  nodeName: string;
  /** Returns its providerID. */
  createInstance(): Promise<string>;
  terminateInstance(): Promise<void>;
}

/** Runs between two steps. */
export type Pause = () => Promise<unknown> | void;

export function azureLife(kubernetes: RealKubernetes, { azure }: Sandbox, claimName: string, options?: MachineOptions) {
  const { name, providerID, vm, nic, disk } = machine(claimName, options);
  const remove = (id: string | undefined): void => void (id && azure.has(id) && azure.remove(id));
  const steps = {
    createNic: () => azure.put(karpenterNic(name, { ageMs: 0 })),
    createInstance(provisioningState = 'Succeeded') {
      const made = machine(claimName, { ...options, ageMs: 0 });
      azure.put(made.nic, { ...made.vm, properties: { ...made.vm.properties, provisioningState } });
      return Promise.resolve(providerID);
    },
    acceptDelete: () => azure.patch(vm.id, { properties: { provisioningState: 'Deleting' } }),
    /** Its NIC and disk are left, unattached, for Azure to delete next. */
    removeVm() {
      remove(vm.id);
      azure.patch(nic.id, { properties: { virtualMachine: null } });
      if (disk) azure.patch(disk.id, { managedBy: null, properties: { diskState: 'Unattached' } });
    },
    terminateInstance: () => Promise.resolve([vm, nic, disk].forEach((part) => remove(part?.id))),
  };
  return { ...clusterSteps(kubernetes, claimName), ...steps, claimName, nodeName: name, providerID, vm, nic };
}

async function launch(life: Life, pause: Pause): Promise<void> {
  await life.createClaim();
  await pause();
  const providerID = await life.createInstance();
  await pause();
  await life.recordLaunch(providerID);
  await pause();
  await life.join(providerID);
}

/** Runs steps in order, with a pause before each. */
export async function inTurn(pause: Pause, ...steps: (() => unknown)[]): Promise<void> {
  for (const step of steps) {
    await pause();
    await step();
  }
}

/** Its last step is the race's second half. */
export async function launchRace(life: Life, pause: Pause = () => undefined): Promise<string> {
  await inTurn(pause, life.createClaim, life.deleteClaim, life.finalize);
  await pause();
  return life.createInstance();
}

/** Its last step is the race's second half. The machine and its claim are still there. */
export async function leaseRace(life: Life, pause: Pause = () => undefined): Promise<void> {
  await launch(life, pause);
  await inTurn(pause, life.deleteClaim, life.deleteNode, life.leaseCollected, life.renewLease);
}

/** How a registered machine ends. */
export function retire(life: Life, pause: Pause): Promise<void> {
  const { deleteClaim, deleteNode, terminateInstance, releaseNode, finalize, leaseCollected } = life;
  return inTurn(pause, deleteClaim, deleteNode, terminateInstance, releaseNode, finalize, leaseCollected);
}

/** Lives that begin with a new claim, and leak nothing. */
export const HEALTHY_ORDERS: Record<string, (life: Life, pause: Pause) => Promise<void>> = {
  async stays(life, pause) {
    await launch(life, pause);
    await inTurn(pause, life.register, life.renewLease);
  },
  async retires(life, pause) {
    await launch(life, pause);
    await inTurn(pause, life.register);
    await retire(life, pause);
  },
  async 'joins-early'(life, pause) {
    await life.createClaim();
    const providerID = await life.createInstance();
    await inTurn(
      pause,
      life.startLease,
      () => life.join(providerID),
      () => life.recordLaunch(providerID),
      life.register,
    );
  },
  'no-capacity': (life, pause) => inTurn(pause, life.createClaim, life.deleteClaim, life.finalize),
  /** The fix of the launch race: finalizing waits for the launch. */
  async 'deleted-launching'(life, pause) {
    await inTurn(pause, life.createClaim, life.deleteClaim);
    const providerID = await life.createInstance();
    await inTurn(pause, () => life.recordLaunch(providerID), life.terminateInstance, life.finalize);
  },
  /** The fix of the Lease race: the instance goes first, and the cloud controller removes the Node. */
  async 'deleted-unregistered'(life, pause) {
    await launch(life, pause);
    const { deleteClaim, renewLease, terminateInstance, finalize, deleteNode, leaseCollected } = life;
    await inTurn(pause, deleteClaim, renewLease, terminateInstance, finalize, deleteNode, leaseCollected);
  },
};
