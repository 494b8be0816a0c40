import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import type { Clock } from '../../src/engine/model/ports.ts';
import { systemClock } from '../../src/net/clock.ts';
import { volumes } from '../../src/providers/aws/descriptors/volume.ts';
import { backupOf, descriptionOf } from '../../src/providers/aws/snapshot.ts';
import { csiVolume, ec2Error, EKS, hours, minutes, type Ec2Resource } from '../../src/sandbox/index.ts';
import { merge } from '../../src/sandbox/json.ts';
import { commandLine } from '../cli/support.ts';
import { withClock } from '../support/test-session.ts';
import { eks } from './world.ts';

const data = csiVolume('data', { namespace: 'shop' });
const { VolumeId: id } = data;
const DELETE = ['delete', id, '--confirm', id, '--yes'];
const POLL = { body: 'Action=DescribeSnapshots', skip: 1 };

async function withVolume() {
  const world = await eks();
  const { aws } = world;
  aws.put(data);
  const cli = commandLine(world.sandbox.env);
  return {
    ...world,
    ...cli,
    snapshots: aws.snapshots,
    actions: () => aws.traffic.writes().map(({ body }) => new URLSearchParams(body).get('Action')),
    earlier: (ageMs: number, State: 'pending' | 'completed' | 'error', description = descriptionOf(id)) =>
      Object.assign(aws.snapshots.create(data, description, ageMs), { State }),
    snapshotFirst: async (...flags: string[]) =>
      (await cli.json([...DELETE, '--snapshot-first', ...flags])).document.results[0],
  };
}

test('a volume goes only once its snapshot is completed, and the journal has the way back', async () => {
  const { aws, snapshots, snapshotFirst, actions, run } = await withVolume();
  const statesAtDelete: string[] = [];
  aws.traffic.before({ body: 'Action=DeleteVolume' }, () => statesAtDelete.push(snapshots.all[0].State));
  const { outcome, backup } = await snapshotFirst();
  const { SnapshotId } = snapshots.all[0];
  expect([outcome, actions(), statesAtDelete]).toEqual(['deleted', ['CreateSnapshot', 'DeleteVolume'], ['completed']]);
  expect(backup).toMatchObject({ id: SnapshotId, cost: { monthlyUsd: 5 } });

  const { stdout } = await run(['history', 'shop/data']);
  expect(stdout).toContain(`aws ec2 create-volume --region us-east-1 --snapshot-id ${SnapshotId} --availability-zone`);
  expect(stdout).toContain(`aws ec2 delete-snapshot --region us-east-1 --snapshot-id ${SnapshotId}`);
});

test('a terminal offers it with its cost, and a dry run makes none', async () => {
  const { run, actions } = await withVolume();
  const dry = await run([...DELETE, '--snapshot-first', '--dry-run']);
  const asked = await run(['delete', id], { answers: [id, '', 'n'] });
  expect(dry.stdout).toContain('less up to $5.00 for 1 snapshot');
  expect(asked.stdout + asked.stderr).toMatch(/Snapshot 1 volume first\? .*less up to \$5\.00/s);
  expect(actions()).toEqual([]);
});

test.each([
  ['that of a run that just stopped', minutes(2), 'completed', undefined],
  ['that of such a run, still being made', minutes(2), 'pending', undefined],
  ['an old one', hours(3), 'completed', undefined],
  ['an old one that is still being made', hours(3), 'pending', undefined],
  ['one that failed', minutes(2), 'error', undefined],
  ["somebody else's, which they may delete", minutes(2), 'completed', 'Created by the EBS CSI driver'],
] as const)('%s is not relied on', async (_, ageMs, state, description) => {
  const { aws, earlier, snapshots, snapshotFirst } = await withVolume();
  const old = earlier(ageMs, state, description);
  const statesAtCreate: string[] = [];
  aws.traffic.before({ body: 'Action=CreateSnapshot' }, () => statesAtCreate.push(old.State));
  const { outcome, backup } = await snapshotFirst();
  expect([outcome, backup.id]).toEqual(['deleted', snapshots.all[1].SnapshotId]);
  expect(statesAtCreate).toEqual([state === 'error' ? 'error' : 'completed']);
  expect(backup.afterRestore.join().includes(old.SnapshotId)).toBe(state !== 'error' && !description);
});

const attached = { State: 'in-use', Attachments: [{ InstanceId: 'i-0123456789abcdef0', Device: '/dev/sdf' }] };

test('nor is one during which the volume was attached, once it is detached again', async () => {
  const { aws, snapshots, snapshotFirst, actions } = await withVolume();
  aws.traffic.after({ ...POLL, times: 1 }, () => aws.patch(data, attached));
  expect(await snapshotFirst()).toMatchObject({ outcome: 'failed' });
  aws.put(data);
  aMinuteLater(snapshots.all[0]);
  const { outcome, backup } = await snapshotFirst();
  expect(actions()).toEqual(['CreateSnapshot', 'CreateSnapshot', 'DeleteVolume']);
  expect([outcome, backup.id]).toEqual(['deleted', snapshots.all[1].SnapshotId]);
});

/** EC2 starts no second snapshot of a volume within 15 seconds. */
function aMinuteLater(snapshot: { StartTime: string }) {
  snapshot.StartTime = new Date(Date.now() - minutes(1)).toISOString();
}

type World = Awaited<ReturnType<typeof withVolume>>;

test.each<[string, (world: World) => unknown, RegExp]>([
  ['it fails', ({ snapshots }) => (snapshots.endAs = 'error'), /Snapshot snap-\w+ failed/],
  ['it may not be made', ({ aws }) => aws.forbid('CreateSnapshot'), /ec2:CreateSnapshot is not allowed/],
  ['it may not be read', ({ aws }) => aws.forbid('DescribeSnapshots'), /ec2:DescribeSnapshots is not allowed/],
  [
    'the volume is attached meanwhile',
    ({ aws }) => aws.traffic.after(POLL, () => aws.patch(data, attached)),
    /attached while snapshot/,
  ],
])('the volume stays when %s', async (_, arrange, reason) => {
  const world = await withVolume();
  arrange(world);
  const result = await world.snapshotFirst();
  expect(result).toMatchObject({ outcome: 'failed', reason: expect.stringMatching(reason) });
  expect([result.backup, world.aws.has(id), world.actions().includes('DeleteVolume')]).toEqual([
    undefined,
    true,
    false,
  ]);
});

test('a volume that goes just before its snapshot is not said to have one', async () => {
  const { aws, snapshotFirst } = await withVolume();
  aws.traffic.before({ body: 'Action=CreateSnapshot' }, () => aws.remove(data));
  const { outcome, backup } = await snapshotFirst();
  expect([outcome, backup]).toEqual(['already-gone', undefined]);
});

test('a run that is stopped while it waits is finished by the next, with a snapshot of its own', async () => {
  const { aws, snapshots, open, snapshotFirst, actions } = await withVolume();
  const stop = new AbortController();
  snapshots.endAs = 'pending';
  aws.traffic.after(POLL, () => stop.abort());
  // A stopped sweep still waits a while for what it has sent.
  const sleep: Clock['sleep'] = (ms, signal) => systemClock.sleep(Math.min(ms, 10), signal);
  const { api } = withClock(await open(), { now: () => Date.now(), sleep });
  const proposal = await api.plan({ type: 'delete', scanned: await api.scan(), ids: [id] });
  const approval = { confirmedNames: [id], snapshotFirst: true };
  const { results } = await api.apply(proposal, { approval, signal: stop.signal });
  expect(results).toMatchObject([{ outcome: 'deferred' }]);

  snapshots.endAs = 'completed';
  aMinuteLater(snapshots.all[0]);
  expect(await snapshotFirst()).toMatchObject({ outcome: 'deleted' });
  expect(actions()).toEqual(['CreateSnapshot', 'CreateSnapshot', 'DeleteVolume']);
});

test('under a role without snapshots, a plain delete and doctor end as they did', async () => {
  const { aws, json, run, actions } = await withVolume();
  const doctor = async () => {
    const { code, document } = await json(['doctor']);
    return [code, document.checks.find(({ check }: { check: string }) => check === 'Snapshot volumes').status];
  };
  expect(await doctor()).toEqual([0, 'ok']);
  aws.traffic.fail({ body: 'Snapshot' }, ec2Error('UnauthorizedOperation'));
  expect(await doctor()).toEqual([0, 'unknown']);
  aws.traffic.clearLog();
  expect([(await run(DELETE)).code, actions()]).toEqual([0, ['DeleteVolume']]);
  expect(aws.traffic.requests({ body: 'Snapshot' })).toEqual([]);
});

function restoreWords(volume: Ec2Resource) {
  const { restoreCommand } = backupOf({ snapshotOf: volumes.parse(volume), region: EKS.region }, 'snap-1');
  return execFileSync('sh', ['-c', `aws() { printf '%s\\0' "$@"; }; ${restoreCommand}`], { encoding: 'utf8' }).split(
    '\0',
  );
}

test.each([
  [{ VolumeType: 'gp2', Iops: 300 }, 'gp2 --tag'],
  [{ VolumeType: 'gp3', Iops: 6000, Throughput: 250 }, 'gp3 --iops 6000 --throughput 250 --tag'],
  [{ VolumeType: 'io2', Iops: 9000, MultiAttachEnabled: true }, 'io2 --iops 9000 --multi-attach-enabled --tag'],
])('the restore of %j has the settings that its type takes', (settings, flags) => {
  expect(restoreWords(merge(data, settings)).join(' ')).toContain(`--volume-type ${flags}`);
});

test('tags are restored as text, but for those that only AWS may set', () => {
  const odd = { Key: "it's, a=b", Value: '$(echo no) \u001b[2J \u202e é' };
  const words = restoreWords(merge(data, { Tags: [odd, { Key: 'aws:cloudformation:stack-name', Value: 'x' }] }));
  expect(words.join('')).toMatch(/^[ -~]+$/);
  expect(JSON.parse(words.at(-2)!)).toEqual([{ ResourceType: 'volume', Tags: [odd] }]);
});
