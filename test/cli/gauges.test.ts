import { expect, test } from 'vitest';
import type { WatchUpdate } from '../../src/app/index.ts';
import { WatchGauges } from '../../src/cli/metrics/gauges.ts';
import type { SubnetReport } from '../../src/report/subnet-documents.ts';
import { addLeakedNic, addLeakedVm, addMachine, minutes, plainNic, seconds } from '../../src/sandbox/index.ts';
import { samplesIn } from '../support/metrics.ts';
import { emptySandbox, openSession } from '../support/session.ts';

const AT = '2026-01-01T00:00:00.000Z';
const NIC_ORPHANS = { kind: 'azure-nic', verdict: 'orphan' };
const ROOM = { status: 'read', cidrs: [], size: 250, free: 0, holders: [], limits: [], reclaimable: 7, notes: [] };
const FULL = { ...ROOM, pressure: { cause: 'leak' }, id: 'a/nodes', name: 'nodes' } as SubnetReport;
const UNKNOWN: SubnetReport = { id: 'b/nodes', name: 'nodes', status: 'unknown', error: 'Forbidden.', fix: '' };

/** Gauges that are fed real scans of a sandbox. */
async function watched() {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-live0');
  const session = await openSession(sandbox.env);
  const clock = { now: 0 };
  const gauges = new WatchGauges('prod', () => clock.now);
  const scrape = async () => samplesIn(await gauges.text());
  async function update({
    subnets = [] as SubnetReport[],
    complete = true,
    status = {},
    findings = [] as object[],
  } = {}) {
    gauges.update({
      scanned: await session.scan(),
      diagnosis: { findings },
      subnets: { complete, subnets },
      status: { gaps: [], ...status },
    } as unknown as WatchUpdate);
    return scrape();
  }
  return { sandbox, clock, scrape, update };
}

test('nothing looks clean before the first scan', async () => {
  const { all } = await (await watched()).scrape();
  expect(all).toEqual([
    { metric: 'flotsam_scan_complete', labels: { cluster: 'prod' }, value: 0 },
    { metric: 'flotsam_last_good_scan_timestamp_seconds', labels: { cluster: 'prod' }, value: 0 },
  ]);
});

test('counts orphans apart from what is in its grace, with their cost, and has a zero for all else', async () => {
  const { sandbox, update } = await watched();
  addLeakedVm(sandbox, 'general-vm000');
  addLeakedNic(sandbox, 'general-old00');
  for (const claim of ['general-new00', 'general-new01']) addLeakedNic(sandbox, claim, { ageMs: seconds(5) });
  const { of } = await update({ status: { lastGoodScanAt: AT } });
  expect([of('resources', NIC_ORPHANS), of('resources_in_grace', { kind: 'azure-nic' })]).toEqual([[1], [2]]);
  expect(of('resources', { kind: 'azure-public-ip' })).toEqual(Array(8).fill(0));
  expect(of('monthly_cost_dollars', { verdict: 'orphan' })[0]).toBeGreaterThan(0);
  expect(of('monthly_cost_dollars', { verdict: 'review' })).toEqual([0]);
  expect([of('scan_complete'), of('last_good_scan_timestamp_seconds')]).toEqual([[1], [Date.parse(AT) / 1000]]);
});

test('a finding or a gap that has ended stays at zero, and a scrape counts nothing twice', async () => {
  const { update, scrape } = await watched();
  const finding = { code: 'drain-blocked', severity: 'warning' };
  await update({ findings: [finding, finding], status: { gaps: [{ source: 'nodes' }] } });
  const { of } = await scrape();
  expect([of('findings', finding), of('gap_open', { source: 'nodes' }), of('scan_complete')]).toEqual([[2], [1], [0]]);
  const later = (await update()).of;
  expect([later('findings'), later('gap_open', { source: 'nodes' }), later('scan_complete')]).toEqual([[0], [0], [1]]);
});

test('orphans that a gap hides are not examined, while other kinds still are', async () => {
  const { sandbox, update } = await watched();
  addLeakedNic(sandbox, 'general-old00');
  await update();
  sandbox.azure.traffic.fail({}, 403);
  const { of } = await update();
  expect([of('resources', NIC_ORPHANS), of('scan_complete')]).toEqual([[0], [0]]);
  expect(['azure-nic', 'node-lease'].flatMap((kind) => of('kind_examined', { kind }))).toEqual([0, 1]);
  expect(of('gap_open')).toContain(1);
});

test('a full subnet has a zero, an unknown one no number, and one that was left no series', async () => {
  const { update } = await watched();
  const { of } = await update({ subnets: [FULL, UNKNOWN], complete: false });
  const names = ['readable', 'size_addresses', 'free_addresses', 'reclaimable_addresses', 'nodes_that_fit'];
  expect(names.map((name) => of(`subnet_${name}`))).toEqual([[1, 0], [250], [0], [7], []]);
  expect(of('subnet_nearly_full')).toEqual([1]);

  const blind = (await update({ complete: false })).of;
  expect([blind('subnet_readable'), blind('subnet_free_addresses')]).toEqual([[0, 0], []]);
  const filling = {
    ...FULL,
    pressure: undefined,
    nodesThatFit: 0,
    trend: { addressesPerHour: 1, since: AT, fullAt: AT },
  };
  const left = (await update({ subnets: [filling] })).of;
  expect([left('subnet_readable'), left('subnet_nodes_that_fit')]).toEqual([[1], [0]]);
  expect(left('subnet_nearly_full')).toEqual([0]);
  expect(left('subnet_full_timestamp_seconds')).toEqual([Date.parse(AT) / 1000]);
});

test('a limit that was not read is no room, and only one that can be mended is unreadable', async () => {
  const { update } = await watched();
  const limits = [{ nodes: 250 }, {}];
  const roomy = { ...FULL, pressure: undefined, free: 250, limits } as SubnetReport;
  const denied = (await update({ subnets: [{ ...roomy, limitsGap: UNKNOWN } as SubnetReport], complete: false })).of;
  expect(['readable', 'nearly_full', 'free_addresses'].map((name) => denied(`subnet_${name}`))).toEqual([
    [0],
    [],
    [250],
  ]);

  await update({ subnets: [UNKNOWN, { ...FULL, id: 'left' }], complete: false });
  const { of } = await update({ subnets: [roomy, { ...UNKNOWN, uncounted: true }], complete: false });
  expect(['readable', 'nearly_full', 'uncounted'].map((name) => of(`subnet_${name}`))).toEqual([[1], [], [1]]);
});

test('what will need review is counted while it is too new, and once', async () => {
  const { sandbox, update } = await watched();
  sandbox.azure.put(plainNic('new', { ageMs: seconds(5) }), plainNic('old'));
  const { of } = await update();
  const kind = 'azure-nic';
  expect([of('resources_pending', { kind }), of('resources', { kind, verdict: 'review' })]).toEqual([[1], [1]]);
});

test('nothing looks clean once updates have stopped, until they come again', async () => {
  const { clock, update, scrape } = await watched();
  const trusted = async () => {
    const { of } = await scrape();
    return ['scan_complete', 'kind_examined', 'subnet_readable', 'subnet_size_addresses'].map((name) => [
      ...new Set(of(name)),
    ]);
  };
  await update({ subnets: [FULL] });
  clock.now += minutes(2);
  expect(await trusted()).toEqual([[1], [1], [1], [250]]);
  clock.now += minutes(2);
  expect(await trusted()).toEqual([[0], [0], [0], []]);
  await update({ subnets: [FULL] });
  expect(await trusted()).toEqual([[1], [1], [1], [250]]);
});
