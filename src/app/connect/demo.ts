import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Environment } from '../../common/environment.ts';
import type { ConnectOptions } from '../../common/connect-options.ts';
import type { FaultMatch } from '../../sandbox/http/traffic.ts';
import { GKE, startDemo } from '../../sandbox/index.ts';
import type { Connection, Host } from './connection.ts';
import { connectLive } from './live.ts';

export interface RunningSandbox {
  /** The environment that reaches it. */
  env: Record<string, string>;
  contexts: readonly string[];
  /** The context that has an incident. */
  incidentContext: string;
  /** Resolves once something watches that context's NodeClaims. */
  watched: Promise<void>;
  playIncident(signal: AbortSignal): Promise<unknown>;
  close(): Promise<void>;
}

/** Serves the demo's clusters and clouds on loopback. */
export async function serveSandbox({ incident }: { incident?: boolean }): Promise<RunningSandbox> {
  // A recording is kept by the cluster's UID, so with the usual seed a watch would tell of the last sandbox's incident.
  const demo = await startDemo({ seed: incident ? randomUUID() : undefined });
  const { context, traffic } = demo.cluster;
  const firstWatch: FaultMatch = { path: /\/nodeclaims$/, when: ({ query }) => query.has('watch'), times: 1 };
  return {
    ...demo,
    incidentContext: context,
    watched: new Promise((resolve) => traffic.after(firstWatch, () => resolve())),
    playIncident: (signal) => demo.playIncident({ signal }),
  };
}

/** Reaches a fresh sandbox through the same clients as production, with none of the user's credentials. */
export async function connectDemo(options: ConnectOptions, host: Host): Promise<Connection> {
  const startedAt = Date.now();
  const sandbox = await startDemo();
  try {
    const env: Environment = { ...sandbox.env, HOME: sandbox.directory };
    const { retiredEks, gke } = sandbox.planted;
    const retired = [retiredEks, { retiredCluster: gke.retiredCluster, project: GKE.project }];
    const scope = retired.find(({ retiredCluster }) => retiredCluster === options.retiredCluster);
    const connection = await connectLive(
      { ...scope, ...options, kubeconfig: undefined },
      { face: host.face, signal: host.signal, onRequest: host.onRequest, env },
    );
    const hasIncident = connection.target.cluster?.server === sandbox.cluster.url && !options.retiredCluster;
    return {
      ...connection,
      target: { ...connection.target, mode: 'demo' },
      demo: {
        env: sandbox.env,
        contexts: sandbox.contexts,
        retired,
        startedAt,
        policyPath: join(sandbox.directory, 'policy.yaml'),
        playIncident: hasIncident ? (signal) => sandbox.playIncident({ signal }) : undefined,
      },
      async close() {
        await connection.close();
        await sandbox.close();
      },
    };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}
