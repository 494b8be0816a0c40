// A result must never understate what went, or what is still going.
import { expect, test } from 'vitest';
import { readHistory } from '../../src/app/index.ts';
import { matchResources } from '../../src/app/scan/select.ts';
import { planDigest } from '../../src/engine/sweep/plan-digest.ts';
import { resultsOf } from '../../src/report/documents.ts';
import { exportReport } from '../../src/report/export/export.ts';
import { resourceSearch } from '../../src/report/search.ts';
import { resultsView } from '../../src/report/views/results.ts';
import { describeOutcomes } from '../../src/report/wording.ts';
import { addLeakedInstance, azureError, ec2Error, GKE } from '../../src/sandbox/index.ts';
import { eks } from '../aws/world.ts';
import { leakyCluster } from '../cli/support.ts';
import { gke } from '../gcp/world.ts';
import { scanAndPlan, spelled } from '../support/session.ts';
import type { TestSession } from '../support/test-session.ts';

async function carryOut(session: TestSession, how: 'apply' | 'dryRun' = 'apply') {
  const plan = await scanAndPlan(session);
  const { kinds } = session.lastScan!.report;
  const report = resultsOf(await session[how](plan, { approval: {} }), plan, planDigest(plan));
  const exported = (format: 'csv' | 'markdown') =>
    exportReport({ type: 'results', data: report, kinds }, format, { write: spelled });
  return { report, view: resultsView(report, kinds), exported };
}

test('a delete that was accepted and not seen to end is told as sent, in the journal too', async () => {
  const world = await eks();
  const { id } = addLeakedInstance(world, 'general-slow');
  world.aws.setShutdownDuration(600_000);
  world.aws.traffic.after({ body: 'Action=TerminateInstances' }, () =>
    world.aws.traffic.fail({ body: 'Action=DescribeInstances' }, ec2Error('UnauthorizedOperation')),
  );
  const { report, view } = await carryOut(await world.open());

  expect(report.results).toMatchObject([{ id, outcome: 'deferred', sent: true }]);
  expect(view.warnings[0].problem).toMatch(/^1 request was already sent, and will still take effect/);
  expect(describeOutcomes((await readHistory(world.env)).sweeps[0].items)).toBe('1 deferred (1 already sent)');
});

test('a delete that the cloud turned down for now is not', async () => {
  const world = await leakyCluster(1);
  world.azure.traffic.fail({ method: 'DELETE' }, azureError('NicReservedForAnotherVm'));
  const { stdout } = await world.run(['sweep', '--yes']);
  expect(stdout).toContain('Outcomes: 1 deferred.');
  expect(stdout).not.toContain('already sent');
});

test("a record's NEGs are counted with it, and named with their zones", async () => {
  const world = await gke();
  const { name } = world.plant();
  const { report, view, exported } = await carryOut(await world.open());

  expect(describeOutcomes(report.results)).toBe('1 deleted (and 3 with it)');
  expect(view.done[0].alsoDeletes).toBe('Also deleted 3 NEGs');
  for (const zone of GKE.zones) {
    expect(view.done[0].alsoDeletesByItem[0]).toContain(`${zone}/${name}`);
    expect(exported('markdown')).toContain(`${zone}/${name}`);
  }
  // Scripts read this cell.
  expect(exported('csv')).toContain(GKE.zones.map(() => `gce-neg ${name}`).join('; '));
});

test('a NEG is found by the name that is shown for it', async () => {
  const world = await gke();
  const shown = `${GKE.zones[1]}/${world.plant().name}`;
  const report = await world.scan();
  expect(matchResources(report, shown)).toMatchObject([{ group: GKE.zones[1] }]);
  expect(report.resources.filter(resourceSearch(shown))).toMatchObject([{ group: GKE.zones[1] }]);
});

test('what a NEG holds up is said before its delete, and not after', async () => {
  const world = await gke();
  world.gcp.put(...world.group().negs);
  expect((await carryOut(await world.open(), 'dryRun')).view.done[0].notes[0]).toContain('While it exists');
  expect((await carryOut(await world.open())).view.done).toMatchObject([{ notes: [] }]);
});
