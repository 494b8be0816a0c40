import { onTestFinished } from 'vitest';
import type { Write } from '../../src/engine/model/kind.ts';
import type { Clock } from '../../src/engine/model/ports.ts';
import type { Clearance } from '../../src/engine/sweep/recheck.ts';
import { azure } from '../../src/providers/azure/cloud.ts';
import type { CloudConnection, CloudRequest } from '../../src/providers/cloud.ts';
import { Azure } from '../../src/sandbox/azure/azure.ts';
import type { Handler } from '../../src/sandbox/http/messages.ts';
import { listen } from '../../src/sandbox/http/server.ts';
import { Traffic } from '../../src/sandbox/http/traffic.ts';
import { azureProviderId } from '../../src/sandbox/index.ts';
import { spelled } from '../support/session.ts';

export async function startAzure(throttle = false): Promise<Azure> {
  const cloud = await Azure.start({ throttle });
  onTestFinished(() => cloud.close());
  return cloud;
}

/** Another server on this machine, which records what reaches it. */
export async function startServer(
  handler: Handler,
  tls?: { key: string; cert: string },
): Promise<{ url: string; traffic: Traffic }> {
  const traffic = new Traffic();
  const listener = await listen(handler, traffic, tls);
  onTestFinished(() => listener.close());
  return { url: listener.url, traffic };
}

/** A clock whose sleeps pass at once. */
export function hastyClock(): Clock & { sleptMs: number } {
  return {
    sleptMs: 0,
    now() {
      return Date.now() + this.sleptMs;
    },
    async sleep(ms) {
      this.sleptMs += ms;
    },
  };
}

/** The Azure side alone, for what takes minutes on a real clock. */
export async function connectTo(cloud: Azure, request: Partial<CloudRequest> = {}): Promise<CloudConnection> {
  const connection = await azure.connect({
    options: {},
    providerIds: [azureProviderId('any')],
    clock: hastyClock(),
    ...request,
    env: { ...cloud.env, ...request.env },
  });
  onTestFinished(() => connection.close());
  return connection;
}

export async function send(
  { gateway }: CloudConnection,
  write: Write,
  stop = new AbortController().signal,
): Promise<object> {
  await gateway.prepare({ reads: 1, writes: 1 });
  const result = await gateway.sendWrite({ write } as Clearance, stop);
  return result.status === 'failed' ? { ...result, fix: spelled(result.fix) } : result;
}
