import { minutes } from '../time.ts';
import type { Life } from './life.ts';

/** Each step with its second, counted from the story's start. */
export type Story = [second: number, step: () => void][];

/** Longer than a NIC's grace period, which nobody watching a demo would wait out. */
const HUNG_CREATE_MS = minutes(6);
const CREATE_FAILURE =
  'creating instance, virtualMachine.BeginCreateOrUpdate failed: AllocationFailed: ' +
  'We do not have sufficient capacity for the requested VM size in this region.';

function launch(life: Life): Story {
  return [
    [0, () => life.createClaim()],
    [1, () => life.createNic()],
    [4, () => life.createVm()],
    [5, () => life.recordLaunch()],
    [11, () => life.join()],
  ];
}

/** A machine that serves for a while, and is consolidated away. */
export function healthy(life: Life): Story {
  return [
    ...launch(life),
    [12, () => life.register()],
    [15, () => life.initialize()],
    [40, () => life.deleteClaim()],
    [41, () => life.drainNode()],
    [48, () => life.terminate()],
    [49, () => life.removeNode()],
    [50, () => life.finalize()],
  ];
}

/** A VM create that has hung for minutes fails. The claim goes without a providerID, and its NIC stays. */
export function failedCreate(life: Life): Story {
  return [
    [0, () => life.createClaim(HUNG_CREATE_MS)],
    [0, () => life.createNic(HUNG_CREATE_MS)],
    [1, () => life.failLaunch(CREATE_FAILURE)],
    [2, () => life.deleteClaim()],
    [2, () => life.finalize()],
  ];
}

/** The claim is finalized while its VM is being created. */
export function launchRace(life: Life): Story {
  return [
    [0, () => life.createClaim()],
    [1, () => life.createNic()],
    [3, () => life.deleteClaim()],
    [4, () => life.finalize()],
    [5, () => life.createVm()],
  ];
}

/** The Node is deleted before it has a finalizer, and its kubelet outlives it. */
export function leaseRace(life: Life): Story {
  return [
    ...launch(life),
    [14, () => life.deleteClaim()],
    [15, () => life.removeNode()],
    [18, () => life.recreateLease()],
    [26, () => life.terminate()],
    [27, () => life.finalize()],
  ];
}
