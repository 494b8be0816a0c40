import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { likelyCauses } from '../../src/app/lifecycle/causes.ts';
import { recordingFolderOf } from '../../src/app/lifecycle/recording.ts';
import { Recorder } from '../../src/app/watch/recorder.ts';
import { isoTime } from '../../src/common/time.ts';
import { readRecording } from '../../src/files/recording-reader.ts';
import { RecordingWriter } from '../../src/files/recording-writer.ts';
import { coverageOf } from '../../src/lifecycle/recording/periods.ts';
import { nodes } from '../../src/providers/kubernetes/sources.ts';
import { diagnosisView } from '../../src/report/views/diagnosis.ts';
import { describeRecording } from '../../src/report/views/recording.ts';
import { addLeakedVm, hours, minutes } from '../../src/sandbox/index.ts';
import { karpenterInstallation } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { changed } from '../lifecycle/support.ts';
import { clusterIn } from '../support/clouds.ts';
import { openSession, outcomesOf, scratchFolder, sweep } from '../support/session.ts';
import type { TestSession } from '../support/test-session.ts';
import { brief, loseClaim, playLeaseRace, RACES, recorded, recorderOn, unregistered } from './support.ts';

const FIXTURE = join(import.meta.dirname, '../fixtures/formats/recording-v1.jsonl');

const folderOf = (session: TestSession) => recordingFolderOf(session.scanner) ?? '';
const filesIn = (folder: string, series = '') =>
  readdirSync(folder).flatMap((name) => (name.startsWith(series) ? join(folder, name) : []));
const textIn = (folder: string) =>
  filesIn(folder)
    .map((path) => readFileSync(path, 'utf8'))
    .join('');

test('version 1 opens whole', async () => {
  const session = await openSession((await clusterIn('azure')).env);
  mkdirSync(folderOf(session), { recursive: true });
  copyFileSync(FIXTURE, join(folderOf(session), 'watch-1.jsonl'));
  const stored = await readRecording(folderOf(session));
  expect([stored.problems, stored.transitions.length]).toEqual([[], 13]);

  const about = async (subject: string) => session.diagnose({ subject });
  expect(brief((await about('general-lease')).findings)).toEqual(['aks-general-lease proven']);
  const diagnosis = await about('general-raced');
  expect(brief(diagnosis.findings)).toEqual(['general-raced proven']);
  expect(diagnosisView(diagnosis).facts).toContainEqual([
    'Recording',
    '2026-03-01 09:00:00 to 10:00:00 UTC, with 1 gap: nodes unseen for 40 s from 09:30:00',
  ]);
  expect(diagnosisView(diagnosis).hasRecordingGap).toBe(true);
  // They left nothing, long ago.
  expect((await session.diagnose()).findings.filter(({ code }) => RACES.includes(code))).toEqual([]);
});

test('it holds no annotation, label, message, error or heartbeat, and only its user can read it', async () => {
  const watch = await recorded();
  const { claim, owned } = unregistered('general-quiet');
  const conditions = [{ type: 'Launched', status: 'False', reason: 'token=s3cret', message: 's3cret' }];
  watch.put(
    changed(claim, { metadata: { annotations: { a: 's3cret' }, labels: { b: 's3cret' } }, status: { conditions } }),
  );
  watch.put(owned);
  watch.recorder.onGap({ source: 'nodes', since: isoTime(Date.now()), error: 's3cret', fix: 's3cret' });
  await watch.recorder.flush();
  const before = textIn(folderOf(watch.session));
  watch.put(changed(owned, { spec: { renewTime: isoTime(Date.now() + 10_000) } }));
  await watch.recorder.flush();
  expect(textIn(folderOf(watch.session))).toBe(before);
  expect(before).toContain('general-quiet');
  expect(before).not.toContain('s3cret');
  for (const path of filesIn(folderOf(watch.session))) expect(statSync(path).mode & 0o077).toBe(0);
});

test('a watch that was killed in the middle of a line covers the time until it last touched its file', async () => {
  const folder = scratchFolder();
  const path = join(folder, 'watch-1.jsonl');
  writeFileSync(path, readFileSync(FIXTURE, 'utf8').slice(0, -20));
  utimesSync(path, new Date(), new Date('2026-03-01T09:45:00Z'));
  for (const [index, text] of ['', '{"format":"flots'].entries())
    writeFileSync(join(folder, `watch-2${index}.jsonl`), text);
  const { periods, transitions, problems } = await readRecording(folder);
  expect([coverageOf(periods).to, transitions.length, problems]).toEqual(['2026-03-01T09:45:00.000Z', 13, []]);
});

test('a watch that is killed covers no time after a stream was last shown alive', async () => {
  const { recorder, session, put } = await recorded();
  const freshAt = Date.now();
  recorder.onFresh(nodes, freshAt);
  await new Promise((resolve) => setTimeout(resolve, 20));
  const endOnDisk = async () => {
    await recorder.flush();
    return (await readRecording(folderOf(session))).periods[0]?.to;
  };
  expect(await endOnDisk()).toBe(freshAt);
  put(unregistered('general-later').claim);
  expect(await endOnDisk()).toBe(freshAt);
});

test('a diagnosis that leaves a race in doubt points to watching, unless there is a recording', async () => {
  const sandbox = await clusterIn('azure');
  const session = await openSession(sandbox.env);
  const isHinted = async () =>
    (await session.diagnose()).coverage.notExamined.some(({ what }) => what === 'a recording');
  expect(await isHinted()).toBe(false);
  sandbox.cluster.put(...karpenterInstallation('1.0.0'));
  addLeakedVm(sandbox, 'general-raced', { ageMs: hours(1) });
  expect(await isHinted()).toBe(true);
  await (await Recorder.open(session.scanner)).close();
  expect(await isHinted()).toBe(false);
});

test('two watches at once tell each step once, and what one of them witnessed is proven', async () => {
  const first = await recorded();
  const second = await recorderOn(first.sandbox, await openSession(first.session.host.env));
  const { claim, node, ownerless, name } = unregistered('general-twice');
  for (const [watch, isWitnessed] of [
    [first, false],
    [second, true],
  ] as const) {
    for (const object of [claim, node]) watch.tell('deleted', object, { isWitnessed });
    watch.put(ownerless, { isWitnessed });
  }
  await second.recorder.close();
  expect(brief(await first.races())).toEqual([`${name} proven`]);
  const { timelines } = await first.session.diagnose({ subject: name });
  expect(timelines[0]?.events.filter(({ source }) => source === 'recording')).toHaveLength(3);
});

test('the gaps are the times that no watch saw', () => {
  const report = coverageOf([
    { from: 0, to: minutes(10), gaps: [{ source: 'nodes', from: minutes(1), to: minutes(4) }] },
    { from: minutes(3), to: minutes(5), gaps: [] },
    { from: minutes(20), to: hours(30), gaps: [{ source: 'leases', from: hours(27) }] },
  ]);
  expect(describeRecording({ ...report, problems: [] })).toBe(
    '1970-01-01 00:00:00 to 1970-01-02 06:00:00 UTC, with 3 gaps: nodes unseen for 2 min from 1970-01-01 00:01:00; ' +
      'no watch for 10 min from 1970-01-01 00:10:00; leases unseen for 3 h from 1970-01-02 03:00:00',
  );
});

test.each([
  [
    'of a newer version',
    '{"format":"flotsam-recording","version":2}\n{"new":true}\n',
    /version 2.*reads only version 1/,
  ],
  ['that is something else', 'hello\nworld\n', /does not begin as a recording does/],
])('a file %s makes a diagnosis incomplete, and the others still count', async (_, text, error) => {
  const watch = await recorded();
  writeFileSync(join(folderOf(watch.session), 'watch-0.jsonl'), text);
  const { name } = playLeaseRace(watch);
  expect(brief(await watch.races())).toEqual([`${name} proven`]);
  const diagnosis = await watch.session.diagnose();
  expect(diagnosis.complete).toBe(false);
  expect(diagnosis.coverage.examined).not.toContain('recording');
  expect(
    diagnosisView(diagnosis)
      .gaps.map(({ problem }) => problem)
      .join(),
  ).toMatch(error);
  expect(diagnosisView(await watch.session.diagnose({ subject: name })).logProblems[0]?.problem).toMatch(error);
  await expect(watch.session.diagnose({ subject: 'general-other' })).rejects.toThrow(error);
  expect((await recorderOn(watch.sandbox, watch.session)).recorder.notices().join()).toMatch(error);
});

test('a damaged line is counted', async () => {
  const watch = await recorded();
  appendFileSync(filesIn(folderOf(watch.session))[0] ?? '', '{"kind":"claim"}\n');
  await watch.recorder.close();
  const { logProblems } = diagnosisView(await watch.session.diagnose());
  expect(logProblems.map(({ problem }) => problem).join()).toMatch(/^1 line of .* could not be read/);
});

test('a folder that cannot be written is a notice, and nothing is lost once it can', async () => {
  const sandbox = await clusterIn('azure');
  const session = await openSession(sandbox.env);
  const state = session.host.env.FLOTSAM_STATE_DIR ?? '';
  mkdirSync(state, { recursive: true });
  writeFileSync(join(state, 'recordings'), '');
  const watch = await recorderOn(sandbox, session);
  const { name } = playLeaseRace(watch);
  expect(watch.recorder.notices().join()).toMatch(/^Cannot write the recording in .*FLOTSAM_STATE_DIR/);
  expect(watch.recorder.logIndex.recording.nodes.of(name)).not.toEqual([]);

  rmSync(join(state, 'recordings'));
  await watch.recorder.close();
  expect(watch.recorder.notices()).toEqual([]);
  expect(brief((await session.diagnose({ subject: name })).findings)).toEqual([`${name} proven`]);
});

test('the oldest goes first, and what is left says which time it covers', async () => {
  const folder = scratchFolder();
  const cap = 128 * 1024;
  let now = Date.now() - hours(1);
  const startedAt = now;
  const writer = new RecordingWriter(folder, 'watch', { now: () => now, coveredUntil: () => now }, cap);
  writer.append({ at: now, kind: 'watch', step: 'started' });
  writer.append({ kind: 'gap', source: 'nodes', from: now });
  for (let index = 0; index < 3000; index++) {
    writer.append({ at: (now += 1000), kind: 'claim', step: 'gone', name: `general-${index}`, uid: `${index}` });
    if (index % 20 === 0) await writer.flush();
  }
  await writer.close();
  expect(filesIn(folder).reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThanOrEqual(cap);
  const { transitions, periods } = await readRecording(folder);
  const kept = transitions.map(({ uid }) => Number(uid));
  expect(kept).toEqual(Array.from(kept, (_, index) => 3000 - kept.length + index));
  expect(kept.length).toBeGreaterThan(1000);
  const { from = '', gaps } = coverageOf(periods);
  expect(Date.parse(from)).toBeGreaterThanOrEqual(startedAt + (kept[0] ?? 0) * 1000 - 1000);
  expect(gaps).toMatchObject([{ source: 'nodes', since: from }]);
});

test('a race outlasts the ordinary files, and so does what shows that it was none', async () => {
  const watch = await recorded();
  const [raced, adopted] = [playLeaseRace(watch), playLeaseRace(watch, 'general-adopted')];
  await watch.recorder.close();
  const next = await recorderOn(watch.sandbox, watch.session);
  next.tell('added', unregistered('general-adopted').node);
  await next.recorder.close();
  for (const path of filesIn(folderOf(watch.session), 'watch')) rmSync(path);
  expect(textIn(folderOf(watch.session))).toContain(adopted.name);
  expect(brief(await watch.races())).toEqual([`${raced.name} proven`]);
});

test('an ownerless Lease counts only after a moment, which asks for a round', async () => {
  const { sandbox, session } = await recorded();
  const onSettled = vi.fn();
  const watch = await recorderOn(sandbox, session, onSettled);
  const { name, ownerless } = unregistered('general-soon');
  watch.put(ownerless);
  expect(watch.recorder.logIndex.recording.nodes.of(name)).toEqual([]);
  await vi.waitFor(() => expect(onSettled).toHaveBeenCalled(), 10_000);
  await watch.round();
  expect(watch.recorder.logIndex.recording.nodes.of(name)).toHaveLength(1);
}, 15_000);

test('a scan, a snapshot and a snapshot of that name the race', async () => {
  const watch = await recorded();
  await watch.round();
  loseClaim(watch, 'general-raced');
  addLeakedVm(watch.sandbox, 'general-raced', { ageMs: hours(1) });
  await watch.round();
  playLeaseRace(watch);
  loseClaim(watch, 'general-ordinary');
  const races = await watch.races();
  expect(brief(races)).toEqual(['general-raced proven', 'aks-general-lease proven']);
  const cause = { code: 'launch-terminate-race', confidence: 'proven' };
  expect(likelyCauses(await watch.session.scan())).toMatchObject([cause]);

  let { session } = watch;
  const { recording } = await session.diagnose();
  for (const name of ['first.json', 'second.json']) {
    const path = join(scratchFolder(), name);
    await session.api.saveSnapshot(path);
    expect(readFileSync(path, 'utf8')).not.toContain('general-ordinary');
    session = await openSession({}, { from: [path] });
    const diagnosis = await session.diagnose();
    expect(brief(diagnosis.findings.filter(({ code }) => RACES.includes(code)))).toEqual(brief(races));
    expect(diagnosis).toMatchObject({ recording, causes: [cause] });
  }
});

test('a sweep’s journal keeps the race as the cause', async () => {
  const watch = await recorded();
  await watch.round();
  loseClaim(watch, 'general-raced');
  addLeakedVm(watch.sandbox, 'general-raced', { ageMs: hours(1) });
  await watch.round();
  await watch.recorder.close();
  expect(outcomesOf(await sweep(watch.session))).toEqual({ 'aks-general-raced': 'deleted' });
  const journal = textIn(join(watch.session.host.env.FLOTSAM_STATE_DIR ?? '', 'journal'));
  expect(journal).toContain('"code":"launch-terminate-race","confidence":"proven"');
});

test('it is kept by the cluster’s UID, and a demo’s goes with its sandbox', async () => {
  const { session } = await recorded();
  expect(folderOf(session)).toBe(
    join(session.host.env.FLOTSAM_STATE_DIR ?? '', 'recordings', session.target.cluster?.uid ?? ''),
  );

  const demo = await openSession({}, { demo: true });
  await (await Recorder.open(demo.scanner)).close();
  expect(filesIn(folderOf(demo))).toHaveLength(1);
  await demo.close();
  expect([folderOf(demo), join(demo.host.env.FLOTSAM_STATE_DIR ?? '', 'recordings')].filter(existsSync)).toEqual([]);
}, 30_000);
