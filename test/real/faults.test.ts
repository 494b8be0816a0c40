// Faults that need a real API server or a real file system. The others are in test/cli/faults.test.ts.

import { once } from 'node:events';
import { chmodSync, copyFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { json as readJson } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { addLeakedNic, nodeClaim } from '../../src/sandbox/index.ts';
import { CLI, expectSecondRunFinishes, expectTrueJournal, leakyCluster, LIVE, namesWith } from '../cli/support.ts';
import { startKubernetes, type RealKubernetes } from './support/kubernetes.ts';

const NOBODY = 65_534;
/** Its claim sorts last, so only the second page of NodeClaims shows that this NIC is wanted. */
const LAUNCHING = 'aks-zone-zzzzz';

describe('in the middle of a list', () => {
  let kubernetes: RealKubernetes;
  beforeAll(async () => {
    kubernetes = await startKubernetes();
  });
  afterAll(() => kubernetes.close());

  /** Relays to the real server, and strikes between the pages of NodeClaims. Returns the statuses of those pages. */
  async function relay(kubeconfigPath: string, strike: (secondPages: number) => Promise<void>) {
    const statuses: (number | 'cut')[] = [];
    const server = createServer(async (request, response) => {
      const { method = 'GET', url = '' } = request;
      const body = method === 'GET' ? undefined : await readJson(request);
      const isSecondPage = /nodeclaims\?.*continue=/.test(url);
      if (isSecondPage) await strike(statuses.length);
      const answer = await kubernetes.request(method, url, body).catch(() => undefined);
      if (isSecondPage) statuses.push(answer?.status ?? 'cut');
      if (answer) response.writeHead(answer.status, { 'content-type': 'application/json' }).end(answer.text);
      else response.destroy();
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close().closeAllConnections());

    const cluster = { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
    const config = {
      'current-context': 'relay',
      contexts: [{ name: 'relay', context: { cluster: 'relay' } }],
      clusters: [{ name: 'relay', cluster }],
    };
    writeFileSync(kubeconfigPath, JSON.stringify(config));
    return statuses;
  }

  async function twoPagesOfClaims() {
    const world = await leakyCluster();
    addLeakedNic(world.sandbox, 'zone-zzzzz');
    const claims = Array.from({ length: 520 }, (_, index) => nodeClaim(`filler-${String(index).padStart(5, '0')}`));
    world.cluster.put(...claims, nodeClaim('zone-zzzzz'));
    await kubernetes.load(world.cluster);
    const env = { KUBECONFIG: world.path('relay.json'), FLOTSAM_REQUEST_TIMEOUT_SECONDS: '300' };
    return {
      ...world,
      kubeconfig: env.KUBECONFIG,
      sweep: () => world.json(['sweep', '--yes', '--kind', 'azure-nic'], { env }),
    };
  }

  test('the API server goes down: nothing is deleted, and the run after its restart finishes', async () => {
    const { sweep, azure, kubeconfig, leaked } = await twoPagesOfClaims();
    const statuses = await relay(kubeconfig, async (seen) => (seen === 0 ? kubernetes.stopApiServer() : undefined));
    const { code, document, stderr } = await sweep();
    await kubernetes.startApiServer();
    expect([statuses[0], code, document.complete, azure.traffic.writes()]).toEqual(['cut', 1, false, []]);
    expect(stderr).toMatch(/Could not read .*nodeclaims/);

    const second = await sweep();
    expect([second.code, namesWith(second.document.results, 'deleted')]).toEqual([0, leaked]);
    expect(azure.names('nic').sort()).toEqual([LIVE, LAUNCHING]);
  });

  test('the continue token expires: the list starts again, and misses no owner', async () => {
    const { sweep, azure, kubeconfig } = await twoPagesOfClaims();
    const statuses = await relay(kubeconfig, async (seen) =>
      seen === 0 ? kubernetes.expireContinueTokens() : undefined,
    );
    const { code, stderr } = await sweep();
    expect([statuses[0], code], stderr).toEqual([410, 0]);
    expect(azure.names('nic').sort()).toEqual([LIVE, LAUNCHING]);
  });
});

describe('the state folder', () => {
  test('fills up in mid-sweep', async () => {
    const world = await leakyCluster(130);
    for (const name of world.leaked.slice(0, 60)) {
      const { id } = world.azure.list('nic').find((nic) => nic.name === name)!;
      world.azure.patch(id, {
        properties: { ipConfigurations: world.azure.get(id)!.properties.ipConfigurations.slice(0, 1) },
      });
    }
    // The kernel refuses to grow a file past 400 kB, as it would on a full disk. The first, small NICs fit in that.
    const launcher = ['sh', '-c', 'ulimit -f 800 && exec "$@"', 'sh', process.execPath, CLI];
    const { code, document, stderr } = await world.json(['sweep', '--yes'], { launcher });

    expect([code, stderr]).toEqual([1, expect.stringContaining('Cannot write the journal')]);
    const left = world.azure.names('nic');
    expect(left.length).toBeGreaterThan(1);
    expect(namesWith(document.results, 'deleted')).toEqual(world.leaked.filter((name) => !left.includes(name)));
    expect(world.azure.traffic.writes()).not.toEqual([]);
    await expectTrueJournal(world);
    await expectSecondRunFinishes(world);
  });

  test('is read-only', async () => {
    const world = await leakyCluster();
    const { HOME, FLOTSAM_STATE_DIR } = world.env;
    mkdirSync(FLOTSAM_STATE_DIR, { mode: 0o555 });

    // Root may write anywhere, so the command runs as another user, from copies that it can read.
    const env = { KUBECONFIG: world.path('kubeconfig') };
    cpSync(dirname(CLI), world.path('dist'), { recursive: true });
    writeFileSync(world.path('package.json'), '{"type": "module"}');
    copyFileSync(world.sandbox.kubeconfigPath, env.KUBECONFIG);
    for (const path of [HOME, env.KUBECONFIG]) chmodSync(path, 0o755);
    const launcher = [process.execPath, join(HOME, 'dist', 'cli.js')];
    const uid = process.getuid?.() === 0 ? NOBODY : undefined;

    const { code, stderr } = await world.json(['sweep', '--yes'], { launcher, uid, env });
    expect([code, world.writes()]).toEqual([1, []]);
    expect(stderr).toMatch(/Cannot write the journal.*permission/i);
    chmodSync(FLOTSAM_STATE_DIR, 0o755);
    await expectSecondRunFinishes(world);
  });
});
