import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import { addLeakedNic, addLeakedVm, AKS, lease } from '../../src/sandbox/index.ts';
import { commandLine, leakyCluster, LIVE, namesWith } from './support.ts';

const SAVE = ['sweep', '--dry-run', '--save', 'plan.json'];
const APPLY = ['sweep', '--plan', 'plan.json', '--yes'];

/** Two leaked NICs and a leaked VM, saved as plan.json. */
async function savedPlan() {
  const world = await leakyCluster(2);
  addLeakedVm(world.sandbox, 'general-vm000');
  const { document } = await world.json(SAVE);
  const text = readFileSync(world.path('plan.json'), 'utf8');
  const edit = (change: (plan: Plan) => unknown) => {
    const plan = JSON.parse(text);
    change(plan);
    writeFileSync(world.path('plan.json'), JSON.stringify(plan));
  };
  return { ...world, text, edit, digest: document.digest as string };
}

describe('a saved plan', () => {
  test('never grows, and the options can shrink it', async () => {
    const { run, json, sandbox, azure, cluster, leaked } = await leakyCluster(1);
    addLeakedNic(sandbox, 'general-inbbb', { subnet: 'nodes-b' });
    cluster.put(lease('gone-node'));
    await run(['sweep', '--dry-run', '--save', 'plan.json']);
    addLeakedNic(sandbox, 'general-later', { subnet: 'nodes-a' });

    const apply = async (...words: string[]) =>
      namesWith((await json(['sweep', '--plan', 'plan.json', '--yes', ...words])).document.results, 'deleted');
    expect(await apply('--namespace', 'shop')).toEqual([]);
    expect(await apply('--kind', 'azure-vm')).toEqual([]);
    expect(await apply('--subnet', 'nodes-a')).toEqual(leaked);
    expect(await apply('--kind', 'node-lease')).toEqual(['gone-node']);
    expect(await apply()).toEqual(['aks-general-inbbb']);
    expect(azure.names('nic').sort()).toEqual(['aks-general-later', LIVE]);
  });

  test('of leases alone applies without --kind', async () => {
    const { run, json, cluster } = await leakyCluster(1);
    cluster.put(lease('gone-node'));
    await run(['sweep', '--kind', 'node-lease', '--dry-run', '--save', 'plan.json']);
    const { document } = await json(['sweep', '--plan', 'plan.json', '--yes']);
    expect(namesWith(document.results, 'deleted')).toEqual(['gone-node']);
  });

  test('is refused whole for another cluster, before any question', async () => {
    const { run, json, path, writes } = await leakyCluster();
    await run(['sweep', '--dry-run', '--save', 'plan.json']);
    const plan = JSON.parse(readFileSync(path('plan.json'), 'utf8'));
    plan.target.cluster.uid = 'another';
    writeFileSync(path('plan.json'), JSON.stringify(plan));
    const { code, document, stderr } = await json(['sweep', '--plan', 'plan.json'], { answers: ['y'] });
    expect([code, document.results, writes()]).toEqual([1, [], []]);
    expect(stderr).toContain('The plan was made for');
    expect(stderr).not.toContain('[y/N]');
  });
});

describe('what an approver sees', () => {
  test('every format has the cluster, the account, the cost, what goes along and the digest', async () => {
    const { run, digest, text } = await savedPlan();
    expect(digest).toMatch(/^[0-9a-f]{64}$/);
    expect(JSON.parse(text).digest).toBe(digest);
    for (const format of ['table', 'json', 'csv', 'markdown']) {
      const { stdout } = await run(['sweep', '--plan', 'plan.json', '--dry-run', '-o', format]);
      for (const fact of ['demo-aks', AKS.subscriptionId, digest]) expect(stdout, format).toContain(fact);
      expect(stdout, format).toMatch(/140\.16/);
      expect(stdout, format).toMatch(
        format === 'json' ? /"takes": \[\s+\{[^}]*"azure-nic"/ : /aks-general-vm000.*azure-nic aks-general-vm000/,
      );
    }
  });

  test('sweep and delete say what was not examined, in every format', async () => {
    const { run, json, leaked } = await leakyCluster(1);
    for (const words of [['sweep'], ['delete', leaked[0]!]]) {
      const { coverage } = (await json([...words, '--dry-run'])).document;
      expect(coverage.examined).toContain('azure-nic');
      expect(coverage.notExamined).toContainEqual(expect.objectContaining({ what: 'DNS records' }));
      for (const format of ['table', 'markdown', 'csv']) {
        const { stdout, stderr } = await run([...words, '--dry-run', '-o', format]);
        expect(format === 'csv' ? stderr : stdout, format).toMatch(/Not examined: .*DNS records/);
      }
    }
  });

  test('a narrowed dry run says that the digest covers more, and a misspelt namespace is named', async () => {
    const { json, digest } = await savedPlan();
    const { document } = await json(['sweep', '--plan', 'plan.json', '--dry-run', '-n', 'shpo']);
    expect(document).toMatchObject({ digest, results: [] });
    expect(document.notices).toEqual([expect.stringContaining('"shpo"'), expect.stringContaining('leave out 3')]);
  });
});

describe('--digest', () => {
  test('accepts the reviewed plan however it was saved and pasted, and journals it', async () => {
    const { run, json, azure, path, text, digest } = await savedPlan();
    const reordered = Object.fromEntries(Object.entries(JSON.parse(text)).reverse());
    const asPowerShell = `\uFEFF${JSON.stringify(reordered, null, 4).replaceAll('\n', '\r\n')}`;
    writeFileSync(path('plan.json'), Buffer.from(asPowerShell, 'utf16le'));
    expect((await run([...APPLY, '--digest', ` sha256:${digest.toUpperCase()}`])).code).toBe(0);
    expect(azure.names('nic')).toEqual([LIVE]);
    expect((await json(['history'])).document.sweeps).toMatchObject([{ digest }]);
    expect((await run(['history', 'last'])).stdout).toContain(digest);
  });

  test('refuses any other, whatever the file says of its own digest', async () => {
    const { run, edit, digest, writes } = await savedPlan();
    edit((plan) => plan.items.pop());
    const refused = await run([...APPLY, '--digest', digest]);
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('not the plan that was reviewed')]);
    expect((await run([...APPLY, '--digest', digest.slice(0, 16)])).code).toBe(2);
    expect((await run(['sweep', '--yes', '--digest', digest])).code).toBe(2);
    expect(writes()).toEqual([]);
  });
});

test('a plan that misleads is refused whole, journals nothing and hides nothing', async () => {
  const { run, json, edit, leaked, writes } = await savedPlan();
  const nic = (plan: Plan) => plan.items.find(({ name }) => name === leaked[0])!;
  const vm = (plan: Plan) => plan.items.find(({ kind }) => kind === 'azure-vm')!;
  const cases: [(plan: Plan) => unknown, RegExp][] = [
    [(plan) => (nic(plan).name = 'harmless'), /gives the name harmless/],
    [(plan) => (vm(plan).takes[0]!.name = 'harmless'), /gives the name harmless/],
    [(plan) => (vm(plan).kind = 'azure-nic'), /its kind is azure-vm/],
    [(plan) => Object.assign(nic(plan), { skip: true }), /skip/],
    [(plan) => plan.items.push(nic(plan)), /twice/],
    [
      (plan) => {
        const { id, kind, name } = nic(plan);
        plan.skipped.push({ id, kind, name, outcome: 'skipped', reason: 'Kept.' });
      },
      /both to delete and as skipped/,
    ],
    [(plan) => (nic(plan).id += 'x'), /gives the name/],
    [(plan) => (nic(plan).id = nic(plan).id.replace('networkInterfaces', 'networkInterface')), /and its id is/],
    [(plan) => Object.assign(nic(plan), { id: `${nic(plan).id}x`, name: `${nic(plan).name}x` }), /and its id is/],
  ];
  for (const [change, message] of cases) {
    edit(change);
    const { code, stderr } = await run(APPLY);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  }
  expect([writes(), (await json(['history'])).document.sweeps]).toEqual([[], []]);
  expect(namesWith((await json(['sweep', '--dry-run'])).document.results, 'would-delete')).toContain(leaked[0]);
});

test('a plan over the limit is refused before anything is contacted', async () => {
  const { run, path, cluster } = await leakyCluster(0);
  writeFileSync(path('plan.json'), '');
  truncateSync(path('plan.json'), 64 * 2 ** 20 + 1);
  const { code, stderr } = await run(APPLY);
  expect([code, stderr, cluster.traffic.requests()]).toEqual([2, expect.stringContaining('limit of 64 MiB'), []]);
});

test('--yes passes over a kind that came with an upgrade, unless --all-kinds asks for it', async () => {
  const { json, edit, leaked } = await savedPlan();
  const later = { id: 'gateway-id', uid: 'gateway-uid', kind: 'azure-gateway', name: 'gateway' };
  edit((plan) => (plan.items = [{ ...plan.items[0]!, ...later }, plan.items.find(({ name }) => name === leaked[0])!]));

  const scripted = await json(APPLY);
  expect([scripted.code, namesWith(scripted.document.results, 'deleted')]).toEqual([0, [leaked[0]]]);
  expect(scripted.document.notices).toEqual([expect.stringContaining('ask for all kinds. Use --kind azure-gateway')]);

  const { results } = (await json([...APPLY, '--all-kinds'])).document;
  expect(results[0]).toMatchObject({ name: 'gateway', reason: 'This target has no kind azure-gateway.' });
});

test.each(['csv', 'markdown'])('a plan as %s says what each part waits for', async (format) => {
  const { stdout } = await commandLine().run(['sweep', '--dry-run', '--demo', '--context', 'demo-gke', '-o', format]);
  const row = stdout.split('\n').find((line) => /^\W*would-delete\W+gce-url-map/.test(line));
  expect(row).toMatch(/gce-target-proxy k8s2-tp-\S+-shop-spring-sale-/);
});
