import { exec } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { sentenceOf } from '../../src/common/next-step.ts';
import { addMachine, lease, service } from '../../src/sandbox/index.ts';
import { refusalOf, scanPaths, sourceOf, verdicts } from '../offline/support.ts';
import { emptySandbox, openSession, scratchFolder } from '../support/session.ts';
import { startKubernetes } from './support/kubernetes.ts';
import { tool } from './support/tools.ts';

it('reads what a real kubectl writes, and closes every gap with the command that it suggests', async () => {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  sandbox.cluster.put(lease('gone'), service('web'));
  const kubernetes = await startKubernetes();
  onTestFinished(() => kubernetes.close());
  await kubernetes.load(sandbox.cluster);

  const [folder, home] = [scratchFolder(), scratchFolder()];
  const PATH = [dirname(await tool('kubectl')), process.env.PATH].join(delimiter);
  const env = { PATH, HOME: home, KUBECONFIG: kubernetes.kubeconfigPath };
  const shell = (command: string, cwd = home) => promisify(exec)(command, { cwd, env });
  const scanOutput = async (command: string) => {
    await shell(`${command} > output 2>&1`);
    return scanPaths([join(home, 'output')], { kinds: ['node-lease'] });
  };

  const live = await openSession({ ...sandbox.env, ...kubernetes.env }, { kinds: ['node-lease'] });
  const expected = verdicts((await live.scan()).report);
  expect(expected).toEqual({ 'node-lease gone': 'orphan', 'node-lease aks-general-aaaaa': 'in-use' });
  for (const format of ['yaml', 'json', 'yaml --show-managed-fields', 'json --chunk-size=1']) {
    expect(verdicts(await scanOutput(`kubectl get nodes,nodeclaims,leases -A -o ${format}`))).toEqual(expected);
  }
  expect(sourceOf(await scanOutput('kubectl get --raw /api/v1/nodes'), 'nodes')?.status).toBe('ok');
  const page = await scanOutput(
    'kubectl get --raw "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases?limit=1"',
  );
  expect(sourceOf(page, 'leases')?.status).toBe('partial');
  expect(await refusalOf(scanOutput('kubectl describe nodes'))).toContain('kubectl describe');
  expect(await refusalOf(scanOutput('kubectl describe nodeclaims'))).toContain('kubectl describe');
  expect(await refusalOf(scanOutput('kubectl get leases -A'))).toContain('table from kubectl');

  // With a project named, the GKE sources are read too, and some of their CRDs are not installed here.
  await shell('kubectl get leases -n kube-node-lease -o yaml > leases.yaml', folder);
  const clusterSources = async () => {
    const { sources } = await (await openSession({}, { from: [folder], project: 'some-project' })).diagnose({});
    return sources.filter(({ side }) => side === 'kubernetes');
  };
  const gaps = (await clusterSources()).flatMap(({ fix }) => /kubectl .*/.exec(sentenceOf(fix) ?? '') ?? []);
  expect(gaps.length).toBeGreaterThan(15);
  for (const command of gaps) await shell(command, folder).catch(() => undefined);
  const closed = await clusterSources();
  expect(closed.filter(({ error }) => error)).toEqual([]);
  expect(closed.find(({ name }) => name === 'httproutes')?.status).toBe('absent');
});
