import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ListMirror } from '../../src/app/targets/list-mirror.ts';
import { withPatch } from '../../src/common/list-patch.ts';
import { isoTime, MINUTE } from '../../src/common/time.ts';
import { anotherClusterAnswers } from '../../src/engine/model/target.ts';
import type { ResourceReport } from '../../src/engine/scan/report.ts';
import { causesById } from '../../src/extension/cause-ids.ts';
import type { Connection } from '../../src/extension/connections.ts';
import { childrenOf, rootOf, type Viewing } from '../../src/extension/explorer/outline.ts';
import { changedSinceDrawn, idsAsShown, type Row } from '../../src/extension/explorer/rows.ts';
import { headline } from '../../src/extension/explorer/status.ts';
import { entryOf, sendReports } from '../../src/extension/panel/target-messages.ts';
import type { TargetState } from '../../src/extension/targets.ts';
import { asInPanel, canWatch } from '../../src/extension/watch-state.ts';
import type { Cause } from '../../src/lifecycle/diagnosis.ts';
import { buttonFor } from '../../src/protocol/buttons.ts';
import { describeIncompleteOnce, unexaminedNouns } from '../../src/report/coverage.ts';
import { withoutTrends } from '../../src/report/views/subnets.ts';
import { oldestRead, type WatchStanding } from '../../src/report/views/watching.ts';
import { addLeakedNic, addMachine } from '../../src/sandbox/index.ts';
import { outOfDateWarning } from '../../webview/lifecycle/out-of-date.ts';
import { shownTime } from '../../webview/shell/shown-time.ts';
import { linkedPage } from '../panel/support.ts';
import { emptySandbox, openSession } from '../support/session.ts';
import { subnetsWith } from '../watch/subnet-readings.ts';

const overTheWire = <T>(value: T): T => JSON.parse(JSON.stringify(value));
const sentIn = <T>(patch: T[]) => patch.filter((step) => !Array.isArray(step));

describe('what the server sends of a list', () => {
  const leases = (age: number, length = 20_000) =>
    Array.from({ length }, (_, id) => ({ id, revision: `${age}`, verdict: 'in-use', found: `Renewed ${age} s ago.` }));

  test('gives the client that list, whatever came, went, moved or is there twice', () => {
    const item = fc.record({ id: fc.nat(8), found: fc.constantFrom('1 s ago', '2 s ago', 'gone') });
    const property = fc.property(fc.array(fc.array(item, { maxLength: 12 })), (lists) => {
      const mirror = new ListMirror<object>();
      let held: object[] = [];
      for (const list of lists) {
        held = withPatch(held, overTheWire(mirror.patchTo(list).patch));
        expect(held).toEqual(list);
      }
    });
    fc.assert(property, { seed: 17, numRuns: 200 });
  });

  test('is the change and a few of 20,000 that have only aged', () => {
    const mirror = new ListMirror<ReturnType<typeof leases>[number]>();
    const held = withPatch([], mirror.patchTo(leases(1)).patch);
    expect(mirror.patchTo(leases(1))).toEqual({ patch: [[0, 20_000]], hasNews: false });

    const next = leases(2).map((lease) => (lease.id === 15_000 ? { ...lease, verdict: 'orphan' } : lease));
    const { patch, hasNews } = mirror.patchTo(next);
    expect([hasNews, sentIn(patch).length]).toEqual([true, 201]);
    expect(withPatch(held, patch)[15_000]).toEqual(next[15_000]);
  });

  test('renews every age in its turn, or all at once when asked', () => {
    const mirror = new ListMirror<ReturnType<typeof leases>[number]>();
    let held: ReturnType<typeof leases> = [];
    for (let age = 1; age <= 5; age++) held = withPatch(held, mirror.patchTo(leases(age, 500)).patch);
    expect(new Set(held.map(({ revision }) => revision))).toEqual(new Set(['2', '3', '4', '5']));
    const { patch, hasNews } = mirror.patchTo(leases(6, 500), { isExact: true });
    expect([withPatch(held, patch), hasNews]).toEqual([leases(6, 500), false]);
    expect(mirror.patchTo(leases(6, 499)).hasNews).toBe(true);
  });

  test('is refused by a client that has missed one', () => {
    expect(() => withPatch([{}], [[0, 2]])).toThrow(/was lost/);
  });
});

async function watched(leaks: number) {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-alive');
  for (let index = 0; index < leaks; index++) addLeakedNic(sandbox, `general-n${1000 + index}`);
  const session = await openSession(sandbox.env);
  const { report: scan } = await session.scan();
  const diagnosis = await session.diagnose({});
  const now = Date.parse(scan.scannedAt);
  const watch: WatchStanding = { heardAt: now, gaps: [] };
  const seen = { diagnosis: { ...diagnosis, findings: [] }, isShown: true };
  const known = { id: 't', label: 'prod', target: scan.target, cloud: session.cloud, aim: {}, identities: {} };
  const target = { ...known, scan, causes: diagnosis.causes, watch, seen } as TargetState;
  return { target, scan, diagnosis, watch, seen, now, sandbox, session };
}

const connectionOf = (target: TargetState, title = 'prod'): Connection => ({
  id: title,
  title,
  chosen: {},
  status: 'open',
  target,
});

function rowsOf(target: TargetState, more: Partial<Viewing> = {}): Row[] {
  const viewing: Viewing = { filter: '', sortBy: 'name', extraRows: new Map(), ...more };
  const below = (row: Row): Row[] => [row, ...childrenOf(row, connectionOf(target), viewing).flatMap(below)];
  return below(rootOf(connectionOf(target), viewing));
}

describe('the tree', () => {
  test('says that it is watched, and never passes a gap, a silence or an ended watch for quiet', async () => {
    const { target, watch, now } = await watched(0);
    const says = (change: Partial<WatchStanding>, at = now) =>
      headline([connectionOf({ ...target, watch: { ...watch, ...change } })], '', at);
    expect(says({})).toBe('No orphans in what was examined of prod. Watching.');
    expect(says({ gaps: [{ source: 'nodes', since: isoTime(now), error: 'Down.', fix: 'Wait.' }] })).toBe(
      'The watch cannot see nodes, so it misses what changes there.',
    );
    expect(says({}, now + 5 * MINUTE)).toBe('The watch has not reported for 5 min, so this may be out of date.');
    expect(says({ failure: { message: 'Another cluster.', fix: 'Connect.' } }, now + 5 * MINUTE)).toMatch(
      /^The watch has ended, .* Scanned 5 min ago\.$/,
    );
    expect(headline([connectionOf(target), connectionOf({ ...target, watch: undefined }, 'dev')], '', now)).toMatch(
      /Watching prod\. Scanned dev just now\.$/,
    );
  });

  test.each(['cloudReadAt', 'clusterReadAt'])('and the panel date what a watch left by its %s', async (source) => {
    const { target, scan, now } = await watched(0);
    const [recent, old] = [isoTime(now - 1000), isoTime(now - 4 * MINUTE)];
    const status = { startedAt: old, gaps: [], cloudReadAt: recent, clusterReadAt: recent, [source]: old };
    const stopped = { ...target, watch: undefined, unasked: { readAt: oldestRead(status, scan.scannedAt) } };
    expect(headline([connectionOf(stopped)], '', now)).toMatch(/ Scanned 4 min ago\.$/);
    expect(rowsOf(stopped).map(({ type }) => type)).toContain('watch');

    const { store, outbox, settle } = linkedPage();
    sendReports(outbox, stopped);
    await settle();
    expect(shownTime(store)).toEqual({ verb: 'Scanned', at: old });
  });

  test('tells of a subnet that is nearly full or soon will be, and of no forecast without a watch', async () => {
    const { target, now } = await watched(0);
    const says = (change: Partial<TargetState>) => headline([connectionOf({ ...target, ...change })], '', now);
    const subnets = subnetsWith({ isFull: true });
    expect(says({ subnets })).toBe(
      'Subnet a is 96% used, with room for no Node. No orphans in what was examined of prod. Watching.',
    );
    expect(says({ subnets, watch: undefined })).toMatch(/^Subnet a is 96% used/);
    const filling = subnetsWith({ fullInMs: 20 * MINUTE });
    expect(says({ subnets: filling })).toMatch(
      /^Subnet a is 40% used, with room for 20 Nodes, and may be full at 00:20 UTC\. /,
    );
    for (const calm of [withoutTrends(filling), subnetsWith({ fullInMs: 600 * MINUTE }), subnetsWith({})])
      expect(says({ subnets: calm })).toMatch(/^No orphans/);
  });

  test('offers Reconnect in place of Watch once another cluster answers, and says that once', async () => {
    const { target } = await watched(0);
    const { kind, message, fix } = anotherClusterAnswers();
    const ended = { ...target, watch: { gaps: [], failure: { message, fix } }, failure: { kind, message, fix } };
    expect([canWatch(ended), buttonFor(fix, {})?.title]).toEqual([false, 'Reconnect']);
    expect(rowsOf(ended).filter((row) => row.type === 'note' && row.tone === 'error')).toHaveLength(1);
    expect(entryOf(ended).error).toBeUndefined();
    expect(canWatch({ ...ended, watch: { gaps: [], failure: { message: 'It broke.', fix: 'Try again.' } } })).toBe(
      true,
    );
  });

  test('keeps a selected row that new ones would push off its page', async () => {
    const { target } = await watched(20);
    const listed = (rows: Row[]) => rows.filter((row) => row.parent?.type === 'kind' && row.parent.key.endsWith('nic'));
    const all = listed(rowsOf(target, { extraRows: new Map([['t/azure/azure-nic', 100]]) }));
    const page = listed(rowsOf(target, { selected: new Set([all[12].key]) }));
    expect(page.slice(0, 6).map(({ key }) => key)).toEqual([...all.slice(0, 5), all[12]].map(({ key }) => key));
    expect(page[6]).toMatchObject({ type: 'more', hidden: 14 });
  });

  test.each(['context', 'kind', 'cause'])('a sweep of a %s row takes nothing that ripened since', async (type) => {
    const { target, scan } = await watched(6);
    const [ripened, unseen, ...others] = scan.resources;
    const drawn = { ...scan, resources: [{ ...ripened, verdict: 'in-flight' as const }, ...others] };
    const row = rowsOf({ ...target, scan: drawn }).find(
      (each) => each.type === type && !each.key.endsWith('lease'),
    ) as Row;
    const ids = idsAsShown([row], scan.resources);
    expect(ids).toEqual(expect.arrayContaining(others.slice(0, 4).map(({ id }) => id)));
    expect(ids).not.toContain(ripened.id);
    expect(ids).not.toContain(unseen.id);
  });

  test('a selected resource that ripened since it was drawn is named', async () => {
    const { target, scan } = await watched(3);
    const [ripened, ...others] = scan.resources;
    const drawn = { ...scan, resources: [{ ...ripened, verdict: 'in-flight' as const }, ...others] };
    const rows = rowsOf({ ...target, scan: drawn });
    expect(changedSinceDrawn(rows, scan.resources)?.id).toBe(ripened.id);
    expect(changedSinceDrawn(rows, drawn.resources)).toBeUndefined();
  });

  test('a cause keeps its id when a newer one of its code outgrows it', () => {
    const [older, newer] = ['2027-01-01', '2027-01-02'].map((from) => ({ code: 'failed-create', from }) as Cause);
    expect(causesById([newer, older]).get([...causesById([older]).keys()][0])).toBe(older);
  });
});

describe('the panel', () => {
  test('is sent only the rows that changed, or whose cause did', async () => {
    const { target, scan } = await watched(30);
    const { page, store, outbox, settle } = linkedPage();
    sendReports(outbox, target);
    await settle();
    page.received.length = 0;

    const [gone, moved, ...rest] = scan.resources;
    const fresh: ResourceReport = { ...gone, id: 'fresh', name: 'fresh' };
    const [cause] = target.causes;
    const causes = [
      { ...cause, resourceIds: cause.resourceIds.filter((id) => id !== moved.id) },
      { ...cause, code: 'other', resourceIds: [moved.id, fresh.id] },
    ];
    const next = { ...target, causes, scan: { ...scan, resources: [moved, ...rest, fresh] } };
    sendReports(outbox, next, target);
    const whole = linkedPage();
    sendReports(whole.outbox, next);
    await Promise.all([settle(), whole.settle()]);

    expect(store.data.resources).toEqual(whole.store.data.resources);
    const ofRows = page.received.filter((message) => 'list' in message && message.list === 'resources');
    expect(ofRows).toMatchObject([{ type: 'patch', patch: [{ id: moved.id }, [2, rest.length], { id: 'fresh' }] }]);
  });

  test("keeps a watch's findings and the user's diagnosis apart, and dates that by news alone", async () => {
    const { target, scan, diagnosis, seen, now } = await watched(1);
    const { store, outbox, settle } = linkedPage();
    let before: TargetState | undefined;
    const show = async (change: Partial<TargetState>) => {
      const next = asInPanel({ ...target, scan: { ...scan, scannedAt: isoTime(now + MINUTE) }, ...change });
      sendReports(outbox, next, before);
      before = next;
      await settle();
      return [store.data.diagnosis?.isOfWatch, outOfDateWarning(store.data) !== undefined];
    };
    const own = { diagnosis, seen: { ...seen, isShown: false } };
    expect(await show({ diagnosis })).toEqual([true, false]);
    expect(await show({ ...own, unasked: { changedAt: scan.scannedAt } })).toEqual([false, false]);
    expect(await show({ ...own, unasked: { changedAt: isoTime(now + MINUTE) } })).toEqual([false, true]);
    expect(await show({ watch: undefined })).toEqual([true, false]);
    expect(await show({ watch: undefined, seen: undefined })).toEqual([undefined, false]);
  });

  test('gives the cause of a gap once, and names each kind that it hides once', async () => {
    const { sandbox, session } = await watched(1);
    sandbox.cluster.traffic.fail({ path: /nodes|nodeclaims|leases|pods|persistentvolumes/ }, { status: 400 });
    const { report } = await session.scan();
    const error = report.sources.find(({ name }) => name === 'persistentvolumes')?.error ?? '';
    const text = (told?: string) =>
      describeIncompleteOnce(report, told)
        .map(({ problem }) => problem)
        .join(' ');
    expect([text().split(error).length - 1, text(error).split(error).length - 1]).toEqual([1, 0]);
    expect(text(error)).toMatch(/^Could not judge VMs: Could not read \w+\. That leaves/);
    const doubt = report.coverage.notExamined.find(({ type }) => type === 'unjudged')?.why;
    expect(text(doubt)).not.toContain('Could not judge VMs');
    expect(unexaminedNouns(report.coverage, report.kinds).filter((noun) => /VMs/.test(noun))).toEqual(['VMs']);
  });
});
