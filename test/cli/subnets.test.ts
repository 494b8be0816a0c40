import { describe, expect, test } from 'vitest';
import { addLeakedNic, addMachine, node, subnetId } from '../../src/sandbox/index.ts';
import { emptySandbox } from '../support/session.ts';
import { commandLine, leakyCluster } from './support.ts';

const USAGES = 'Microsoft.Network/virtualNetworks/usages/read';

/** Of the 251 addresses of nodes-a, orphans hold 240. */
async function fullCluster() {
  const world = await leakyCluster(8);
  world.azure.networks.putSubnet(subnetId('nodes-a'), { prefixes: ['10.0.0.0/24'] });
  return world;
}

test('a scan points to it, and it names the leak and the way out', async () => {
  const { run, writes } = await fullCluster();
  expect((await run(['scan'])).stdout).toContain('See how full the subnets are: flotsam subnets\n');
  const { code, stdout } = await run(['subnets']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/nodes-a 10.0.0.0\/24, aks-vnet\n +95% used: 11 of 251 addresses free\n.*\n +orphans +240 /);
  expect(stdout).toContain(
    'because of a leak: orphans hold 240 addresses.\n  Sweep them. Run: flotsam sweep --dry-run',
  );
  expect(stdout).toContain('1 subnet is nearly full: nodes-a. 1 subnet has room.');
  expect(writes()).toEqual([]);
});

test('every format has the numbers, and a name stays text', async () => {
  const { run, json, sandbox } = await fullCluster();
  addLeakedNic(sandbox, 'general-other', { subnet: '=[odd]', addresses: 2 });
  expect((await json(['subnets', '--subnet', 'NODES-A'])).document).toMatchObject({
    version: 1,
    complete: true,
    coverage: { examined: expect.arrayContaining(['azure-nic']) },
    subnets: [{ free: 11, reclaimable: 240, pressure: { nextStep: 'Sweep them. Run: flotsam sweep --dry-run' } }],
  });
  const [header, first, second] = (await run(['subnets', '-o', 'csv'])).stdout.split('\n');
  expect(header).toMatch(
    /^name,alias,network,zone,status,cidrs,size,free,nodes_that_fit,reclaimable,cause,held_nodes,/,
  );
  expect(first).toContain('nodes-a,,aks-vnet,,read,10.0.0.0/24,251,11,,240,leak,0,0,0,0,0,0,240,');
  expect(second).toMatch(/^'=\[odd]/);
  const { stdout } = await run(['subnets', '-o', 'markdown']);
  expect(stdout).toContain('A sweep would free 240 addresses.');
  expect(stdout).not.toContain('[odd]');
});

test('a subnet that is not found is bad input, and an id finds one', async () => {
  const { run, json } = await fullCluster();
  const stderr = expect.stringContaining('Those found: aks-subnet, nodes-a.');
  expect(await run(['subnets', '--subnet', 'nodes-b'])).toEqual({ code: 2, stdout: '', stderr });
  expect((await json(['subnets', '--subnet', subnetId('nodes-a')])).document.subnets).toHaveLength(1);
});

describe('under a role that cannot read subnets', () => {
  test('they are unknown, with the fix, and have no numbers', async () => {
    const { run, json, azure } = await fullCluster();
    azure.forbid(USAGES);
    const { code, stdout } = await run(['subnets']);
    expect([code, stdout]).toEqual([1, expect.stringContaining('\n2 subnets are unknown.\n')]);
    expect(stdout.match(/error: Could not read aks-subnet, nodes-a: AuthorizationFailed/g)).toHaveLength(1);
    const fix = expect.stringContaining('Flotsam Scanner');
    expect(await json(['subnets'])).toMatchObject({
      code: 1,
      stderr: fix,
      document: { complete: false, subnets: [{ status: 'unknown', fix }, { status: 'unknown' }] },
    });
    expect((await run(['subnets', '-o', 'csv'])).stdout).toContain('nodes-a,,aks-vnet,,unknown,,,,,,');
    expect((await run(['subnets', '--subnet', 'nodes-b'])).code).toBe(1);
  });

  test('a pod range that cannot be read is no room, in a watch too', async () => {
    const sandbox = await emptySandbox();
    addMachine(sandbox, 'general-live0');
    sandbox.azure.forbid('Microsoft.ContainerService/managedClusters/read');
    const { run, start } = commandLine(sandbox.env);
    const { code, stdout } = await run(['subnets']);
    expect([code, stdout]).toEqual([1, expect.stringContaining('Could not read all that limits aks-subnet')]);
    expect(stdout).not.toContain('has room');
    const { output } = start(['watch']);
    await expect.poll(() => output.stdout, { timeout: 20_000 }).toMatch(/Nodes fit is unknown[^]*Flotsam Scanner/);
  });

  test('doctor says so, and it and a scan exit as before', async () => {
    const { run, json, azure } = await fullCluster();
    const check = async () => {
      const { code, document } = await json(['doctor']);
      return [code, document.checks.filter(({ check }: { check: string }) => check === 'Read subnets')];
    };
    expect(await check()).toMatchObject([0, [{ status: 'ok' }]]);
    azure.forbid(USAGES);
    expect(await check()).toMatchObject([0, [{ status: 'unknown', found: expect.stringContaining(USAGES) }]]);
    expect((await run(['scan'])).code).toBe(0);
  });
});

test('a cluster that cannot be reached still gives a document', async () => {
  const { json, cluster } = await fullCluster();
  cluster.traffic.fail({}, 403);
  expect(await json(['subnets'])).toMatchObject({ code: 1, document: { complete: false, subnets: [] } });
});

test('a cluster in no known cloud is told why it has none', async () => {
  const sandbox = await emptySandbox();
  sandbox.cluster.put(node('kind-worker', { providerID: 'kind://docker/kind/kind-worker' }));
  const { code, stdout } = await commandLine(sandbox.env).run(['subnets']);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/No subnet was read[^]*No cloud is connected/)]);
});

test('files are refused, and a scan of them does not point to it', async () => {
  const { run, path } = await fullCluster();
  await run(['snapshot', path('saved.json')]);
  const from = ['--from', path('saved.json')];
  expect(await run(['subnets', ...from])).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining('Files do') });
  expect((await run(['scan', ...from])).stdout).not.toContain('flotsam subnets');
});

test('in the demo a leak has nearly filled a subnet, and a retired cluster’s is left to a teardown', async () => {
  const { json } = commandLine();
  expect((await json(['subnets', '--demo'])).document.subnets[0]).toMatchObject({
    name: 'nodes-a',
    reclaimable: 290 * 30,
    pressure: { cause: 'leak' },
  });
  expect((await json(['subnets', '--demo', '--retired-cluster', 'old-shop'])).document).toMatchObject({
    notices: [expect.stringContaining('a teardown frees it')],
    subnets: Array(2).fill({ reclaimable: 0, limits: [] }),
  });
});
