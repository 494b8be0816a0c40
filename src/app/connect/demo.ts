import { join } from 'node:path';
import type { Environment } from '../../common/environment.ts';
import type { ConnectOptions } from '../../common/connect-options.ts';
import { GKE, startDemo } from '../../sandbox/index.ts';
import type { Connection, Host } from './connection.ts';
import { connectLive } from './live.ts';

export interface RunningSandbox {
  /** The environment that reaches it. */
  env: Record<string, string>;
  contexts: readonly string[];
  close(): Promise<void>;
}

/** Serves the demo's clusters and clouds on loopback. */
export function serveSandbox(): Promise<RunningSandbox> {
  return startDemo();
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
    return {
      ...connection,
      target: { ...connection.target, mode: 'demo' },
      demo: {
        env: sandbox.env,
        contexts: sandbox.contexts,
        retired,
        startedAt,
        policyPath: join(sandbox.directory, 'policy.yaml'),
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
