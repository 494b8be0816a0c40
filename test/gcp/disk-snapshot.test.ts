import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { disks } from '../../src/providers/gcp/disk/descriptor.ts';
import { snapshotDisk } from '../../src/providers/gcp/disk/snapshot.ts';
import { gceBootDisk, gceVolumeDisk, type GceVolumeOptions } from '../../src/sandbox/gcp/disks.ts';
import { computeError, computeResource, days, GKE } from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { gke } from './world.ts';

const build = (options?: GceVolumeOptions) => gceVolumeDisk('shop/data-0', { detachedAgoMs: days(9), ...options });
const disk = build();
const backupOf = (subject = disk) => snapshotDisk(disks.parse(subject)).backup!;
const DELETE = ['delete', disk.name, '--confirm', disk.name, '--yes', '--snapshot-first'];

async function withDisk() {
  const { sandbox, gcp } = await gke();
  gcp.put(gceBootDisk(), disk);
  const cli = commandLine(sandbox.env);
  return {
    ...cli,
    gcp,
    snapshots: () => gcp.list().filter(({ kind }) => kind === 'compute#snapshot'),
    putSnapshot: (status: string, sourceDiskId = disk.id) =>
      gcp.put({ ...computeResource('snapshots', backupOf().name), status, sourceDiskId }),
    snapshotFirst: async () => (await cli.json(DELETE)).document.results[0],
  };
}

type World = Awaited<ReturnType<typeof withDisk>>;

test.each<[string, (world: World) => unknown]>([
  ['its own', () => undefined],
  ['an interrupted run’s', ({ putSnapshot }) => putSnapshot('UPLOADING')],
  ['one whose reply was lost', ({ gcp }) => gcp.traffic.dropReply({ method: 'POST', path: '/snapshots', times: 1 })],
  ['one whose operation cannot be read', ({ gcp }) => gcp.forbid('compute.globalOperations.get')],
])('a disk goes once its one snapshot is READY: %s', async (_, arrange) => {
  const world = await withDisk();
  arrange(world);
  const atDelete: unknown[] = [];
  world.gcp.traffic.before({ method: 'DELETE' }, () => atDelete.push(...world.snapshots().map(({ status }) => status)));
  const { outcome, backup } = await world.snapshotFirst();
  expect([outcome, atDelete, world.gcp.has(backup.id), backup.cost.monthlyUsd]).toEqual([
    'deleted',
    ['READY'],
    true,
    5,
  ]);
  const { stdout } = await world.run(['history', 'shop/data-0']);
  for (const command of [backup.restoreCommand, backup.deleteCommand]) expect(stdout).toContain(command);
});

test('a snapshot from before its last attachment is not relied on', async () => {
  const { gcp, putSnapshot, snapshots, snapshotFirst } = await withDisk();
  putSnapshot('READY');
  gcp.put(build({ detachedAgoMs: days(2) }));
  const { outcome, backup } = await snapshotFirst();
  expect([outcome, snapshots().map(({ name }) => name)]).toEqual(['deleted', [backupOf().name, backup.name]]);
});

const overQuota = { name: 'operation-1', status: 'DONE', error: { errors: [{ code: 'QUOTA_EXCEEDED' }] } };

test.each<[string, (world: World) => unknown, string]>([
  ['its snapshot failed', ({ putSnapshot }) => putSnapshot('FAILED'), 'is FAILED'],
  ['its snapshot is being deleted', ({ putSnapshot }) => putSnapshot('DELETING'), 'is DELETING'],
  ['that name is another disk’s snapshot', ({ putSnapshot }) => putSnapshot('READY', '1'), 'another disk'],
  ['none may be made', ({ gcp }) => gcp.forbid('compute.disks.createSnapshot'), 'compute.disks.createSnapshot'],
  ['it may not be read', ({ gcp }) => gcp.forbid('compute.snapshots.get'), 'compute.snapshots.get'],
  [
    'the operation fails',
    ({ gcp }) => gcp.traffic.fail({ path: '/snapshots' }, { status: 200, body: overQuota }),
    'QUOTA',
  ],
  [
    'the request gets a 404',
    ({ gcp }) => gcp.traffic.fail({ path: '/snapshots' }, computeError('notFound')),
    'not found',
  ],
  [
    'it was used while the snapshot was made',
    ({ gcp }) => gcp.traffic.after({ path: '/snapshots/' }, () => gcp.put(build({ detachedAgoMs: 0 }))),
    'too new',
  ],
])('the disk stays when %s', async (_, arrange, reason) => {
  const world = await withDisk();
  arrange(world);
  expect((await world.snapshotFirst()).reason).toContain(reason);
  expect(world.gcp.traffic.requests({ method: 'DELETE' })).toEqual([]);
});

test('doctor tells of a missing right to snapshot, and does not fail for it', async () => {
  const { gcp, json } = await withDisk();
  const doctor = async () => {
    const { code, document } = await json(['doctor']);
    return [code, document.checks.find(({ check }: { check: string }) => check === 'Snapshot disks').status];
  };
  expect(await doctor()).toEqual([0, 'ok']);
  gcp.forbid('compute.disks.createSnapshot');
  expect(await doctor()).toEqual([0, 'unknown']);
});

test('the restore has the place, type and key of the disk, and its description as one word', () => {
  const key = 'projects/p/locations/l/keyRings/r/cryptoKeys/k';
  const description = `{"kubernetes.io/created-for/pv/name":"it's $(echo no)"}`;
  const overrides = { diskEncryptionKey: { kmsKeyName: `${key}/cryptoKeyVersions/3` } };
  const { name, restoreCommand } = backupOf(
    build({ scope: `regions/${GKE.region}`, type: 'pd-ssd', description, overrides }),
  );
  const script = `gcloud() { printf '%s\\n' "$@"; }; ${restoreCommand}`;
  const words = execFileSync('sh', ['-c', script], { encoding: 'utf8' }).trimEnd().split('\n');
  expect(words.slice(-3)).toEqual(['--description', description, disk.name]);
  expect(words.join(' ')).toContain(
    `--region europe-west1 --replica-zones europe-west1-b,europe-west1-c --source-snapshot ${name} --type pd-ssd --kms-key ${key} --labels`,
  );
});
