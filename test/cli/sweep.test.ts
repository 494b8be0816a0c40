import { describe, expect, test } from 'vitest';
import { addLeakedNic, addLeakedVm, AKS, azureError, azureId, node, nodeClaim } from '../../src/sandbox/index.ts';
import { leakyCluster, LIVE, namesWith, until } from './support.ts';

describe('sweep', () => {
  test('deletes the orphans and records them', async () => {
    const { run, json, azure, leaked } = await leakyCluster();
    const { code, document } = await json(['sweep', '--yes']);
    expect([code, document.version, document.dryRun]).toEqual([0, 1, false]);
    expect(namesWith(document.results, 'deleted')).toEqual(leaked);
    expect(azure.names('nic')).toEqual([LIVE]);
    expect((await run(['sweep', '--yes'])).stdout).toContain('Nothing to do.');

    const [sweep, ...others] = (await json(['history'])).document.sweeps;
    expect([sweep.status, others]).toEqual(['finished', []]);
    expect((await run(['history'])).stdout).toMatch(new RegExp(`${sweep.id} +finished .* 3 deleted`));
    expect((await run(['history', sweep.id.slice(-6)])).stdout).toMatch(new RegExp(`deleted +azure-nic +${leaked[0]}`));
    expect((await run(['history', 'last', '-o', 'csv'])).stdout.trimEnd().split('\n')).toHaveLength(4);
    expect((await run(['history', 'no-such-sweep'])).code).toBe(2);
  });

  test('without a terminal and without --yes, deletes nothing even if "y" is piped in', async () => {
    const { run, leaked, writes } = await leakyCluster();
    for (const words of [['sweep'], ['delete', leaked[0]!], ['repair', LIVE]]) {
      const { code, stderr } = await run(words, { answers: ['y'], terminal: false });
      expect([code, stderr]).toEqual([2, expect.stringContaining('--yes')]);
    }
    expect(writes()).toEqual([]);
  });

  test('asks with the cluster, the subscription and the count, and takes only yes for an answer', async () => {
    const { run, json, azure, writes } = await leakyCluster();
    for (const answers of [[], [''], ['n'], ['yes please']]) expect((await run(['sweep'], { answers })).code).toBe(1);
    const { results } = (await json(['sweep'], { answers: ['n'] })).document;
    expect(namesWith(results, 'skipped')).toHaveLength(3);
    expect(writes()).toEqual([]);

    const { code, stderr } = await run(['sweep'], { answers: ['y'], env: { NO_COLOR: '1' } });
    expect(stderr.replaceAll('\n', ' ')).toContain(
      `delete 3 NICs in cluster demo-aks, subscription ${AKS.subscriptionId}`,
    );
    expect([code, azure.names('nic')]).toEqual([0, [LIVE]]);
  });

  test('checks again after the answer, and Ctrl-C at the question is a no', async () => {
    const { start, azure, cluster, leaked, writes } = await leakyCluster(2);
    const interrupted = start(['sweep'], { terminal: true });
    await until(() => interrupted.output.stderr.includes('[y/N]'));
    interrupted.child.kill('SIGINT');
    expect([(await interrupted.ended).code, writes()]).toEqual([1, []]);

    const { child, output, ended } = start(['sweep'], { terminal: true });
    await until(() => output.stderr.includes('[y/N]'));
    cluster.put(nodeClaim('general-00000'));
    child.stdin.write('y\n');
    expect((await ended).code).toBe(0);
    expect(azure.names('nic').sort()).toEqual([leaked[0], LIVE]);
  });

  test('a dry run writes nothing, and warns of deletes that would be refused', async () => {
    const { run, json, azure, leaked, writes } = await leakyCluster();
    const { code, document } = await json(['sweep', '--dry-run']);
    expect([code, document.dryRun, document.missingAccess]).toEqual([0, true, []]);
    expect(namesWith(document.results, 'would-delete')).toEqual(leaked);

    azure.forbid('Microsoft.Network/networkInterfaces/delete');
    const { stdout } = await run(['sweep', '--dry-run']);
    expect(stdout).toContain('Frees 90 addresses in subnet nodes-a');
    expect(stdout).toContain('You lack a permission that the deletes need');
    expect((await run(['sweep', '--dry-run', '-o', 'csv'])).stderr).toContain(
      'You lack a permission that the deletes need',
    );
    expect(writes()).toEqual([]);
  });

  test('a reserved NIC is deferred with exit code 0; a failed delete gives 1 and stops no other', async () => {
    const { json, azure, leaked } = await leakyCluster();
    azure.reserveNic(azureId('nic', leaked[0]!));
    const deferred = await json(['delete', leaked[0]!, '--yes']);
    expect([deferred.code, deferred.document.results[0].outcome]).toEqual([0, 'deferred']);

    azure.traffic.fail({ method: 'DELETE', path: leaked[1] }, azureError('ScopeLocked'));
    const { code, document } = await json(['sweep', '--yes']);
    expect(document.results.map(({ outcome }: { outcome: string }) => outcome)).toEqual([
      'deferred',
      'failed',
      'deleted',
    ]);
    expect(code).toBe(1);
  });

  test('--wait outlasts a grace', async () => {
    const { json, sandbox } = await leakyCluster(0);
    addLeakedNic(sandbox, 'general-young', { ageMs: 0 });
    const { document } = await json(['sweep', '--yes', '--wait', '--grace', '6s']);
    expect(namesWith(document.results, 'deleted')).toEqual(['aks-general-young']);
  });

  test('the machine limit holds 11 machines until --max-machines allows them', async () => {
    const { run, sandbox, azure } = await leakyCluster(0);
    for (let index = 10; index <= 20; index++) addLeakedVm(sandbox, `general-vm0${index}`);
    const { code, stdout } = await run(['sweep', '--yes']);
    expect([code, azure.names('vm').length]).toEqual([1, 12]);
    expect(stdout).toContain('--max-machines 11');
    expect((await run(['sweep', '--yes', '--max-machines', '11'])).code).toBe(0);
    expect(azure.names('vm')).toEqual([LIVE]);
  });

  test('reports the Node that a VM leaves behind', async () => {
    const { run, sandbox, cluster } = await leakyCluster(0);
    const { name, providerID } = addLeakedVm(sandbox, 'general-aaaaa');
    cluster.put(node(name, { providerID, ready: false }));
    expect((await run(['sweep', '--yes'])).stdout).toMatch(new RegExp(`${name}: .*Node ${name}`));
  });
});
