import { expect, onTestFinished, test, vi } from 'vitest';
import { days, startDemo } from '../../src/sandbox/index.ts';
import { openSession, verdictsOf } from '../support/session.ts';

test.each([0, 7])('after %i days open, the orphans of the demo are those that it planted', async (daysOpen) => {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - days(daysOpen) });
  const demo = await startDemo().finally(() => vi.useRealTimers());
  onTestFinished(() => demo.close());
  const { fleet, lookAlikes, storageAndAddresses } = demo.planted;

  const { report } = await (await openSession(demo.env)).scan();
  const orphans = (kind: string): string[] =>
    Object.entries(verdictsOf(report, kind))
      .flatMap(([name, verdict]) => (verdict === 'orphan' ? [name] : []))
      .sort();

  expect(orphans('azure-nic')).toEqual(fleet.leakedNics);
  expect(orphans('azure-public-ip')).toEqual(storageAndAddresses.leakedPublicIps);
  expect(orphans('azure-disk')).toEqual([]);
  expect(orphans('azure-vm').filter((name) => name.includes('-memory-'))).toEqual(lookAlikes.leakedVms);
  expect(orphans('node-lease').filter((name) => fleet.machines.includes(name))).toEqual([]);
  expect(new Set(report.resources.map(({ verdict }) => verdict))).toEqual(
    new Set(['orphan', 'in-use', 'protected', 'foreign', 'in-flight', 'blocked', 'review']),
  );
});
