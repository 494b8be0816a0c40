import { plantRetiredEks } from './aws/retired.ts';
import { plantEks } from './aws/scenario.ts';
import type { SandboxOptions } from './cloud.ts';
import { plantGke } from './gcp/scenario.ts';
import { Incident, type IncidentOptions, type Played } from './incident/incident.ts';
import { startSandbox, type Sandbox } from './sandbox.ts';
import { plantFleet } from './scenarios/fleet.ts';
import { plantLifecycle } from './scenarios/lifecycle.ts';
import { plantLookAlikes } from './scenarios/look-alikes.ts';
import { plantStorageAndAddresses } from './scenarios/storage-and-addresses.ts';
import { plantStuck } from './scenarios/stuck.ts';

/** One line for each scenario, planted in this order. What it returns appears in `planted` under its key. */
const SCENARIOS = {
  fleet: plantFleet,
  lookAlikes: plantLookAlikes,
  storageAndAddresses: plantStorageAndAddresses,
  lifecycle: plantLifecycle,
  stuck: plantStuck,
  gke: plantGke,
  eks: plantEks,
  retiredEks: plantRetiredEks,
} satisfies Record<string, (sandbox: Sandbox) => unknown>;

type Planted = { readonly [Name in keyof typeof SCENARIOS]: Awaited<ReturnType<(typeof SCENARIOS)[Name]>> };

export interface Demo extends Sandbox {
  /** What each scenario planted, so that a check needs none of the rules that it checks. */
  readonly planted: Planted;
  /** Plays two minutes of churn, failed creates and both races on `cluster`. Closing the demo ends it. */
  playIncident(options?: IncidentOptions): Promise<Played>;
}

/** Starts a sandbox that holds every scenario. */
export async function startDemo(options: SandboxOptions = {}): Promise<Demo> {
  const sandbox = await startSandbox(options);
  try {
    const planted: Record<string, unknown> = {};
    for (const [name, plant] of Object.entries<(sandbox: Sandbox) => unknown>(SCENARIOS))
      planted[name] = await plant(sandbox);
    sandbox.cluster.runsControllers = true;
    const [incident, closing] = [new Incident(sandbox), new AbortController()];
    return {
      ...sandbox,
      planted: planted as Planted,
      playIncident: ({ signal = closing.signal, speed } = {}) =>
        incident.play({ speed, signal: AbortSignal.any([signal, closing.signal]) }),
      close() {
        closing.abort();
        return sandbox.close();
      },
    };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}
