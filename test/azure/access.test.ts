import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { azure } from '../../src/providers/azure/cloud.ts';
import { type Azure, azureId } from '../../src/sandbox/index.ts';
import { connectTo, startAzure } from './gateway.ts';

const DELETES = ['Delete NICs', 'Delete VMs', 'Delete public IPs', 'Delete disks'];
const all = (checks: string[], status: string) => Object.fromEntries(checks.map((check) => [check, status]));
const serve = (cloud: Azure, path: string, value: object[]) =>
  cloud.traffic.fail({ path }, { status: 200, body: { value } });
const denial = (properties: object) => ({
  id: '/denyAssignments/1',
  properties: { permissions: [{ actions: ['*/delete'] }], ...properties },
});
const everyone = [{ id: '00000000-0000-0000-0000-000000000000', type: 'SystemDefined' }];

async function gapsOf(cloud: Azure): Promise<Record<string, string>> {
  const token = `e30.${Buffer.from('{"oid":"me"}').toString('base64url')}.x`;
  cloud.acceptToken(token);
  const checks = await (await connectTo(cloud, { env: { FLOTSAM_AZURE_TOKEN: token } })).checkAccess(azure.kinds);
  expect(checks.flatMap(({ deletes }) => deletes ?? [])).toEqual(
    azure.kinds.filter(({ isReportOnly }) => !isReportOnly).map(({ name }) => name),
  );
  expect(cloud.traffic.writes()).toEqual([]);
  const gaps = checks.filter(({ status }) => status !== 'ok');
  expect(gaps.filter(({ fix }) => !fix)).toEqual([]);
  return Object.fromEntries(gaps.map(({ check, status }) => [check, status]));
}

test.each<[string, (cloud: Azure) => unknown, object]>([
  ['an owner', () => undefined, {}],
  ['a missing read', (cloud) => cloud.forbid('Microsoft.Compute/virtualMachines/read'), { 'Read VMs': 'denied' }],
  [
    'missing deletes',
    (cloud) => cloud.forbid('microsoft.network/*/delete'),
    all(['Delete NICs', 'Delete public IPs'], 'denied'),
  ],
  ['a lock on the group', (cloud) => cloud.lock(), all(DELETES, 'denied')],
  ['a lock on one NIC', (cloud) => cloud.lock(azureId('nic', 'one')), {}],
  ['a lockdown', (cloud) => cloud.denyWrites(), all([...DELETES, 'Snapshot disks'], 'denied')],
  ['unreadable locks', (cloud) => cloud.forbid('Microsoft.Authorization/locks/read'), { 'Read locks': 'unknown' }],
  [
    'a denial that excludes the user',
    (cloud) => serve(cloud, 'denyAssignments', [denial({ principals: everyone, excludePrincipals: [{ id: 'me' }] })]),
    {},
  ],
  [
    'a denial of somebody else',
    (cloud) => serve(cloud, 'denyAssignments', [denial({ principals: [{ id: 'you', type: 'User' }] })]),
    {},
  ],
  [
    'a denial of a group',
    (cloud) => serve(cloud, 'denyAssignments', [denial({ principals: [{ id: 'g', type: 'Group' }] })]),
    all(DELETES, 'unknown'),
  ],
])('the gaps of %s', async (_, arrange, gaps) => {
  const cloud = await startAzure();
  arrange(cloud);
  expect(await gapsOf(cloud)).toEqual(gaps);
});

test.each([
  ['scanner', all([...DELETES, 'Snapshot disks'], 'denied')],
  ['sweeper', {}],
])('the bundled %s role has the actions that the checks ask for', async (role, gaps) => {
  const definition = JSON.parse(
    await readFile(new URL(`../../deploy/azure/${role}-role.json`, import.meta.url), 'utf8'),
  );
  const cloud = await startAzure();
  serve(cloud, '/permissions', [{ actions: definition.Actions }]);
  expect(await gapsOf(cloud)).toEqual(gaps);
});

test('without a login everything is unknown', async () => {
  const cloud = await startAzure();
  cloud.traffic.fail({}, 401);
  expect(new Set(Object.values(await gapsOf(cloud)))).toEqual(new Set(['unknown']));
});
