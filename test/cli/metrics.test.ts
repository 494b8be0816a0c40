// `watch --metrics`.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { keepConnecting } from '../../src/app/index.ts';
import { metricsOf } from '../support/metrics.ts';
import { leakyCluster, LIVE, until } from './support.ts';

const WATCH = ['watch', '--metrics', '127.0.0.1:0'];
const NIC_ORPHANS = { kind: 'azure-nic', verdict: 'orphan' };

test('serves what the watch sees, names no resource, and ends with the watch', async () => {
  const { start, leaked, writes } = await leakyCluster(3);
  const { child, output, ended } = start([...WATCH, '-o', 'json']);
  const { origin, scrapeWhen } = await metricsOf(output);
  const { of, all, text } = await scrapeWhen(({ of }) => of('scan_complete')[0]);
  expect(of('resources', NIC_ORPHANS)).toEqual([3]);
  expect(new Set(all.map(({ labels }) => labels.cluster))).toEqual(new Set(['demo-aks']));
  for (const name of [...leaked, LIVE]) expect(text).not.toContain(name);

  const reply = await fetch(`${origin}/metrics?any=thing`);
  expect(reply.headers.get('content-type')).toContain('version=0.0.4');
  expect((await fetch(`${origin}/other`)).status).toBe(404);
  expect((await fetch(`${origin}/metrics`, { method: 'POST' })).status).toBe(405);

  child.kill('SIGTERM');
  const { code, stdout } = await ended;
  expect([code, writes()]).toEqual([0, []]);
  for (const line of stdout.trim().split('\n')) expect(JSON.parse(line).version).toBe(1);
});

test('a role that may list but not watch is a gap, and fails no probe', async () => {
  const { start, cluster } = await leakyCluster(3);
  cluster.forbid('nodeclaims', ['watch']);
  const { origin, scrapeWhen } = await metricsOf(start(WATCH).output);
  const { of } = await scrapeWhen(({ of }) => of('gap_open', { source: 'nodeclaims' })[0]);
  expect([of('scan_complete'), of('kind_examined', { kind: 'azure-nic' })]).toEqual([[0], [0]]);
  expect((await fetch(`${origin}/healthz`)).status).toBe(200);
});

test('a watch that cannot connect stays up, says that it is blind, and ends as a failure', async () => {
  const { start, cluster } = await leakyCluster(0);
  cluster.traffic.fail({}, 401);
  const name = 'prod "eu"\\1';
  const { child, output, ended } = start([...WATCH, '--metrics-cluster', name]);
  const { origin, scrape } = await metricsOf(output);
  await until(() => output.stderr.includes('Trying again'));
  const { of } = await scrape();
  expect([of('scan_complete', { cluster: name }), of('resources')]).toEqual([[0], []]);
  expect((await fetch(`${origin}/healthz`)).status).toBe(200);
  child.kill('SIGTERM');
  expect((await ended).code).toBe(1);
});

test('connecting is tried again until the cluster answers', async () => {
  const { env, cluster } = await leakyCluster(0);
  cluster.traffic.fail({}, 401);
  const failures: unknown[] = [];
  const session = await keepConnecting({}, { face: 'cli', env }, 1, (error) => {
    if (failures.push(error) === 2) cluster.traffic.heal();
  });
  onTestFinished(() => session?.close());
  expect(failures).toMatchObject([{ kind: 'signed-out' }, { kind: 'signed-out' }]);
  expect((await session?.scan())?.report.complete).toBe(true);
});

test('a bad or busy address is refused before anything is contacted', async () => {
  const { run, cluster, azure } = await leakyCluster(0);
  const other = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void other.close());
  await once(other, 'listening');
  const busy = `127.0.0.1:${(other.address() as AddressInfo).port}`;
  const refusals = [
    [['--metrics', busy], 'the port is in use'],
    [['--metrics-cluster', 'prod'], 'Add --metrics'],
    [[...WATCH.slice(1), '--kind', 'nic'], 'There is no kind'],
    ...['9464', '127.0.0.1', '127.0.0.1:65536', 'http://127.0.0.1:1', '::1:1', '[x]:1', '127.0.0.1:-1'].map(
      (address) => [['--metrics', address], 'takes HOST:PORT'],
    ),
  ] as [string[], string][];
  for (const [words, message] of refusals)
    expect(await run(['watch', ...words])).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect([cluster.traffic.requests(), azure.traffic.requests()]).toEqual([[], []]);
});
