import { describe, expect, test } from 'vitest';
import { kindsWith } from '../../src/app/catalog.ts';
import type { Connection } from '../../src/app/connect/connection.ts';
import { reportOf } from '../../src/app/scan/report.ts';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import { Facts } from '../../src/engine/model/facts.ts';
import { GRACE, type Kind } from '../../src/engine/model/kind.ts';
import { READ_STAGE, type Item, type Reading, type Source } from '../../src/engine/model/source.ts';
import type { Target } from '../../src/engine/model/target.ts';
import { judgeAll } from '../../src/engine/scan/scan.ts';
import { azure } from '../../src/providers/azure/cloud.ts';
import { describeCoverage, describeIncomplete } from '../../src/report/coverage.ts';
import { terminalWriter } from '../../src/report/next-steps.ts';

const source = (name: string): Source => ({
  name,
  side: 'toy',
  stage: READ_STAGE.cloudPart,
  parse: (raw) => raw as Item,
  recognises: () => false,
});
const [shared, nics, things] = ['shared', 'nics', 'things'].map(source);

const kind = (name: string, candidates: Source): Kind => ({
  name,
  singular: name,
  plural: `${name}s`,
  side: 'toy',
  grace: GRACE.network,
  candidates,
  witnesses: [{ source: shared }],
  describe: () => undefined,
  judge: () => ({ reason: '', checks: [] }),
  nextWrite: () => ({ side: 'toy', summary: '', request: '', last: true }),
});
/** The first has the name of a kind that was released, and the second came later. */
const kinds = [kind('azure-nic', nics), kind('thing', things)];

function reportWithout(lacking: Source, status: 'forbidden' | 'failed', mode: Target['mode'], options: ConnectOptions) {
  const readingOf = (each: Source): Reading =>
    each === lacking ? { status, error: 'Denied.', fix: 'Grant it.' } : { status: 'ok', items: [] };
  const facts = new Facts(new Map([shared, nics, things].map((each) => [each, { reading: readingOf(each) }])));
  const target = { mode };
  const policy = { protections: [], prices: new Map() };
  const settings = { policy, firstSeenAt: () => 0 };
  const scan = judgeAll(facts, 0, { target, kinds, settings, deletedUids: new Set() });
  const cloud = { ...azure, kinds };
  const connection = { target, kinds: kindsWith(cloud), cloud, notices: [] } as unknown as Connection;
  return reportOf(scan, { connection, options, policy, livePrices: [] });
}

describe('a kind that came with an upgrade', () => {
  test.each([
    ['role', 'forbidden', 'live'],
    ['export', 'failed', 'files'],
  ] as const)('is not examined where an older %s lacks its list, and the scan is complete', (_, status, mode) => {
    const report = reportWithout(things, status, mode, {});
    expect([report.complete, report.coverage.examined, describeIncomplete(report)]).toEqual([true, ['azure-nic'], []]);
    expect(describeCoverage(report.coverage, terminalWriter({}))).toContain(
      'Not examined: things. Could not read things. Denied. Grant it.',
    );
  });

  test.each([
    ['it is named', things, 'forbidden', { kinds: ['thing'] }],
    ['all kinds are asked for', things, 'forbidden', { allKinds: true }],
    ['the service fails', things, 'failed', {}],
    ['a released kind needs the list too', shared, 'forbidden', {}],
    ["the list is a released kind's", nics, 'forbidden', {}],
  ] as const)('leaves the scan incomplete when %s', (_, lacking, status, options) => {
    const report = reportWithout(lacking, status, 'live', options as ConnectOptions);
    expect([report.complete, describeIncomplete(report).length]).toEqual([false, 1]);
  });
});
