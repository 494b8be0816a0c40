import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isJson } from '../../src/common/json.ts';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import {
  addMachine,
  frontendId,
  loadBalancer,
  networkSecurityGroup,
  privateLinkService,
  service,
  serviceFrontendName,
  uuidFor,
} from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { json, list, scanFiles, scanPaths } from '../offline/support.ts';
import { emptySandbox, openSession, scratchFolder } from '../support/session.ts';

const DEAD = serviceFrontendName(uuidFor('dead'));
const TYPES = ['loadBalancers', 'networkSecurityGroups', 'privateLinkServices'];

async function leakyCluster() {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-live1');
  const web = service('web', { address: '10.0.0.1' });
  const live = serviceFrontendName(web.metadata.uid ?? '');
  sandbox.cluster.put(web, service('kube-dns', { namespace: 'kube-system', type: 'ClusterIP' }));
  const frontends = [live, DEAD].map((name, index) => ({
    name,
    privateAddress: `10.0.0.${index + 1}`,
    rules: [`${name}-TCP-80`],
  }));
  sandbox.azure.put(
    loadBalancer('kubernetes-internal', { frontends }),
    networkSecurityGroup('nsg', { rules: { 'k8s-azure-lb_deny-all_IPv4': ['10.0.0.1', '10.0.0.2'] } }),
    privateLinkService('pls', {
      frontendId: frontendId('kubernetes-internal', DEAD),
      service: 'default/dead',
      connections: { a: 'Pending' },
    }),
  );
  return { ...sandbox, ...commandLine(sandbox.env) };
}

const partsOf = ({ resources }: ScanReport) =>
  resources
    .filter(({ kind }) => /lb|nsg|link/.test(kind))
    .map(({ id, verdict, release, holds }) => ({ id, verdict, release, holds }));

/** As the Azure CLI prints it: without `properties` at any depth, and in older versions with `Ip` for `IP`. */
function asPrinted(value: unknown, spell: (key: string) => string): unknown {
  if (Array.isArray(value)) return value.map((each) => asPrinted(each, spell));
  if (!isJson(value)) return value;
  const { properties, ...rest } = value;
  const entries = Object.entries({ ...rest, ...(isJson(properties) && properties) });
  return Object.fromEntries(entries.map(([key, each]) => [spell(key), asPrinted(each, spell)]));
}

test('a snapshot and the Azure CLI’s lists give what a live scan does', async () => {
  const { azure, cluster, env, run } = await leakyCluster();
  const live = partsOf((await (await openSession(env)).scan()).report);
  expect(live.filter(({ verdict }) => verdict === 'blocked')).toHaveLength(5);

  const snapshot = join(scratchFolder(), 'snapshot.json');
  await run(['snapshot', snapshot]);
  expect(partsOf(await scanPaths([snapshot]))).toEqual(live);

  for (const spell of [String, (key: string) => key.replace(/IP(?=[A-Z])/, 'Ip')]) {
    const printed = (kind: Parameters<typeof azure.list>[0]): string => json(asPrinted(azure.list(kind), spell));
    const files = {
      'cluster.json': json(list(cluster.list())),
      'vms.json': printed('vm'),
      'nics.json': printed('nic'),
      'all-azure-public-ips.json': '[]',
      'lbs.json': printed('loadBalancer'),
      'nsgs.json': printed('securityGroup'),
      'links.json': printed('privateLinkService'),
    };
    expect(partsOf(await scanFiles(files))).toEqual(live);
  }
});

test('one leak has one cause, and its commands are printed once and exported', async () => {
  const { run, json: runJson } = await leakyCluster();
  const command = `--lb-name kubernetes-internal -n ${DEAD}-TCP-80`;
  expect((await run(['scan'])).stdout.match(/lb frontend-ip delete/g)).toHaveLength(1);
  expect((await run(['explain', `${DEAD}-TCP-80`])).stdout).toContain(command);
  expect((await run(['scan', '-o', 'csv', '--kind', 'azure-lb-rule'])).stdout).toContain(command);
  const { causes } = (await runJson(['diagnose'])).document;
  expect(causes.map(({ resourceIds }: { resourceIds: string[] }) => resourceIds.length)).toEqual([4, 1]);
});

test('under the first release’s role every command exits as it did, unless the kinds are asked for', async () => {
  const { azure, run } = await leakyCluster();
  for (const type of TYPES) azure.forbid(`Microsoft.Network/${type}/read`);
  for (const words of [
    ['scan', '--check'],
    ['sweep', '--yes'],
    ['doctor'],
    ['diagnose'],
    ['snapshot', join(scratchFolder(), 's.json')],
  ])
    expect([words[0], (await run(words)).code]).toEqual([words[0], 0]);
  expect((await run(['scan', '--kind', 'azure-lb-frontend'])).code).toBe(1);
});

test('a frontend opens as the load balancer that it is in, live and from a snapshot', async () => {
  const { env, run } = await leakyCluster();
  const snapshot = join(scratchFolder(), 'snapshot.json');
  await run(['snapshot', snapshot]);
  const object = { source: 'azure-load-balancers', id: frontendId('kubernetes-internal', DEAD) };
  for (const session of [await openSession(env), await openSession({}, { from: [snapshot] })])
    expect(await session.api.fetch(object)).toMatchObject({ status: 'found', item: { name: 'kubernetes-internal' } });
});
