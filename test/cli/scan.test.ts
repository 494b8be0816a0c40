import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import stringWidth from 'string-width';
import { describe, expect, test } from 'vitest';
import { addLeakedNic, addLeakedVm, karpenterNic } from '../../src/sandbox/index.ts';
import { leakyCluster, LIVE } from './support.ts';

describe('scan', () => {
  test('lists orphans, totals their addresses, and only counts what is in use', async () => {
    const { run, leaked, writes } = await leakyCluster();
    const { code, stdout, stderr } = await run(['scan']);
    expect(code).toBe(0);
    for (const name of leaked)
      expect(stdout).toMatch(new RegExp(`^orphan +azure-nic +${name} .*Karpenter made it`, 'm'));
    expect(stdout).toContain('3 orphans hold 90 addresses in subnet nodes-a');
    expect(stdout).toContain('3 orphan, 3 in-use');
    expect(stdout).not.toContain(LIVE);
    expect(stdout + stderr).not.toContain('\u001b');
    expect((await run(['scan', '--all'])).stdout).toContain(LIVE);
    expect(writes()).toEqual([]);
  });

  test('gives programs every resource, and people a Markdown report', async () => {
    const { run, json, leaked } = await leakyCluster(1);
    const { document } = await json(['scan']);
    expect(document).toMatchObject({ version: 1, complete: true });
    expect(document.sources).toContainEqual(expect.objectContaining({ name: 'nodeclaims', status: 'ok' }));
    expect(document.resources).toHaveLength(4);
    expect(document.resources[0]).toMatchObject({ kind: 'azure-nic', name: leaked[0], verdict: 'orphan' });

    const csv = (await run(['scan', '-o', 'csv'])).stdout.trimEnd().split('\n');
    expect(csv[0]).toMatch(/^verdict,kind,name,/);
    expect(csv).toHaveLength(5);

    const { stdout: markdown } = await run(['scan', '-o', 'markdown']);
    expect(markdown).toContain(`| orphan | azure-nic | ${leaked[0]} |`);
    expect(markdown).toContain('3 in-use');
    expect(markdown).not.toContain(LIVE);
  });

  test('--check exits with 3 for orphans in the selection, and an unreadable source outranks that', async () => {
    const { run, json, cluster } = await leakyCluster();
    expect((await run(['scan', '--check'])).code).toBe(3);
    expect((await run(['scan', '--check', '--subnet', 'aks-subnet'])).code).toBe(0);
    expect((await run(['scan', '--check', '--kind', 'azure-vm'])).code).toBe(0);

    cluster.forbid('services');
    const { code, document, stderr } = await json(['scan', '--check']);
    expect(document.summary.verdicts.orphan).toBe(3);
    expect([code, document.complete]).toEqual([1, false]);
    expect(stderr).toContain('Could not read services');
  });

  test('never says "No orphans" when it could not look', async () => {
    const { run, cluster } = await leakyCluster();
    cluster.forbid('nodeclaims');
    const { code, stdout } = await run(['scan']);
    expect(code).toBe(1);
    expect(stdout).toMatch(/^unknown +azure-nic/m);
    expect(stdout).toContain('error: Could not read nodeclaims');
    expect(stdout).not.toContain('No orphans');
  });

  test('--sort cost puts the most expensive first, and an unknown price is not zero', async () => {
    const { sandbox, run } = await leakyCluster(0);
    addLeakedVm(sandbox, 'general-aaaaa', { size: 'Standard_Unheard_Of' });
    addLeakedVm(sandbox, 'general-bbbbb', { size: 'Standard_D4s_v5' });
    addLeakedVm(sandbox, 'general-ccccc', { size: 'Standard_D8s_v5' });
    const { stdout } = await run(['scan', '--kind', 'azure-vm', '--sort', 'cost']);
    expect(stdout.match(/(?<=^orphan +azure-vm +aks-general-)\w+/gm)).toEqual(['ccccc', 'bbbbb', 'aaaaa']);
    expect(stdout).toMatch(/aks-general-aaaaa .* unknown /);
    expect(stdout).toMatch(
      /an estimated \$[\d.]+ a month, plus 1 resource with no known price\.\n +Prices: .*\d{4}-\d\d/,
    );
  });

  test('--live-prices falls back to the bundled prices when the price list never answers', async () => {
    const { sandbox, azure, json } = await leakyCluster(0);
    addLeakedVm(sandbox, 'general-aaaaa');
    const silence = azure.traffic.hang({ path: 'retail/prices' });
    const env = { FLOTSAM_AZURE_PRICES_ENDPOINT: sandbox.env.FLOTSAM_AZURE_ENDPOINT };
    const { code, document } = await json(['scan', '--live-prices'], { env });
    expect([code, silence.hits > 0]).toEqual([0, true]);
    expect(document.notices.join()).toContain('the bundled ones are used');
    expect(document.summary.orphans.cost.monthlyUsd).toBeGreaterThan(0);
  });

  test('takes the policy of the working directory', async () => {
    const { json, path, leaked } = await leakyCluster(1);
    writeFileSync(path('.flotsam.yaml'), `protect:\n  - name: ${leaked[0]}\n`);
    expect((await json(['scan'])).document.summary.verdicts).toMatchObject({ orphan: 0, protected: 1 });
  });

  test('suggests commands for the same target, with options taken from before the command too', async () => {
    const { run } = await leakyCluster();
    const { stdout } = await run(['--context', 'demo-aks', 'scan', '--subnet', 'nodes-a']);
    expect(stdout).toContain('flotsam sweep --dry-run --subnet nodes-a --context demo-aks');
  });
});

describe('output', () => {
  test('on a terminal it is coloured, fits the width and folds alike rows', async () => {
    const { run, sandbox } = await leakyCluster(40);
    addLeakedNic(sandbox, 'a-pool-with-an-unusually-long-name-aaaaa', { subnet: 'a-subnet-with-a-long-name' });
    expect((await run(['scan'], { terminal: true })).stdout).toContain('\u001b[31morphan');

    const { stdout, stderr } = await run(['scan'], { terminal: true, env: { NO_COLOR: '1' } });
    expect(stdout).not.toContain('\u001b');
    expect(stdout).toContain('+ 36 alike');
    expect(stdout).toContain('aks-a-pool-with-an-unusually-long-name-aaaaa');
    expect(stdout.split('\n').filter((line) => stringWidth(line) > 80)).toEqual([]);
    expect(stderr).toContain('Connecting');
    expect((await run(['scan', '--rows', 'all'], { terminal: true })).stdout).not.toContain('alike');
  });

  // A process of its own, because the colour library reads the real environment as it loads.
  test('on a pipe it is plain, even in a CI job, unless colour is forced', async () => {
    const { run } = await leakyCluster();
    const { stdout } = await run(['scan'], { isolated: true, env: { CI: 'true' } });
    expect(stdout).toContain('orphan');
    expect(stdout).not.toContain('\u001b');
    expect((await run(['scan'], { env: { FORCE_COLOR: '1' } })).stdout).toContain('\u001b[31morphan');
  });

  test('a tag with control characters stays text in every format', async () => {
    const { run, azure } = await leakyCluster(0);
    const tags = { 'karpenter.azure.com_cluster': 'red\u001b[31m\u009b\u202e' };
    azure.put(karpenterNic('aks-general-aaaaa', { tags }));
    for (const format of ['table', 'json', 'csv', 'markdown']) {
      const { stdout } = await run(['scan', '--all', '-o', format]);
      expect(stdout, format).toContain('u202e');
      for (const character of '\u001b\u009b\u202e') expect(stdout, format).not.toContain(character);
    }
    const { stderr } = await run(['explain', 'red\u001b[31m']);
    expect(stderr).toContain('Nothing is named "red\\u001b[31m"');
  });

  test('a large document arrives whole on a pipe, and a reader may leave early', async () => {
    const { start, json } = await leakyCluster(600);
    expect((await json(['scan'])).document.resources).toHaveLength(603);

    const { child, ended } = start(['scan', '-o', 'json']);
    await once(child.stdout, 'data');
    child.stdout.destroy();
    const { code, stderr } = await ended;
    expect(code).toBe(0);
    expect(stderr).not.toContain('EPIPE');
  });
});

describe('explain', () => {
  test('shows the evidence, the owners and the likely cause', async () => {
    const { run, json, leaked } = await leakyCluster();
    const { code, stdout } = await run(['explain', leaked[0]!]);
    expect(code).toBe(0);
    expect(stdout).toContain('NodeClaim general-00000 (gone)');
    expect(stdout).toMatch(/NodeClaim +nodeclaims +There is no NodeClaim general-00000/);
    expect(stdout).toMatch(/Likely cause\n.*failed VM creates/);

    const [resource] = (await json(['explain', leaked[0]!])).document.resources;
    expect(resource.cause.summary).toContain('failed VM creates');
    expect((await run(['explain', resource.id, '-o', 'csv'])).stdout).toContain(',NodeClaim,nodeclaims,');
  });

  test('shows each of the resources that share a name', async () => {
    const { json } = await leakyCluster(0);
    const { resources } = (await json(['explain', LIVE])).document;
    expect(resources.map(({ kind }: { kind: string }) => kind).sort()).toEqual(['azure-nic', 'azure-vm', 'node-lease']);
  });
});

test('a snapshot scans as the cluster did, with no connection, and nothing is deleted from it', async () => {
  const { run, json, sandbox, leaked } = await leakyCluster();
  const saved = await json(['snapshot', 'cluster.json.gz']);
  expect(saved.document).toMatchObject({ complete: true, file: 'cluster.json.gz' });
  const live = (await json(['scan'])).document;

  sandbox.cluster.traffic.clearLog();
  const offline = await json(['scan', '--check', '--from', 'cluster.json.gz']);
  expect([offline.code, offline.document.summary]).toEqual([3, live.summary]);
  expect((await run(['explain', '--from', 'cluster.json.gz', leaked[0]!])).stdout).toContain('orphan:');
  expect((await run(['sweep', '--yes', '--from', 'cluster.json.gz'])).code).toBe(2);
  expect(sandbox.cluster.traffic.requests()).toEqual([]);
});

test('doctor passes, then names a missing permission with its fix', async () => {
  const { run, json, cluster, writes } = await leakyCluster();
  expect(await run(['doctor'])).toMatchObject({ code: 0, stdout: expect.stringContaining('Every check passed') });
  cluster.forbid('leases', ['delete']);
  const { code, stdout } = await run(['doctor']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/denied +delete leases.*\n.*flotsam-sweep/);
  const { healthy, checks } = (await json(['doctor'])).document;
  expect(healthy).toBe(false);
  expect(checks.filter(({ check }: { check: string }) => check === 'list persistentvolumes')).toHaveLength(1);
  expect((await run(['doctor', '-o', 'markdown'])).stdout).toContain('| denied |');
  expect(writes()).toEqual([]);
});
