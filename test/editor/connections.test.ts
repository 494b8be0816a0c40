import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../src/common/time.ts';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import { isSameChoice, isSameContext, type Connection } from '../../src/extension/connections.ts';
import { describeContext } from '../../src/extension/explorer/context-row.ts';
import { passingFilter, withinFilter } from '../../src/extension/explorer/filter.ts';
import { emptyStateOf, headline, orphanCount } from '../../src/extension/explorer/status.ts';
import { faultOf } from '../../src/extension/fault.ts';
import { savedConnections } from '../../src/extension/saved-connections.ts';
import type { TargetState } from '../../src/extension/targets.ts';
import { errorDataOf } from '../../src/protocol/errors.ts';
import { addLeakedNic, addMachine, azureId } from '../../src/sandbox/index.ts';
import { gke } from '../gcp/world.ts';
import { emptySandbox, openSession } from '../support/session.ts';

function open(title: string, scan: ScanReport, more: Partial<TargetState> = {}): Connection {
  const target = { id: title, label: title, target: scan.target, scan, ...more } as TargetState;
  return { id: title, title, chosen: { context: title }, status: 'open', target };
}

const failed = (title: string, error: unknown): Connection => ({
  id: title,
  title,
  chosen: { context: title },
  status: 'failed',
  failure: errorDataOf(error),
});

function rowOf(connection: Connection, all = [connection], filter = '') {
  const shown = connection.target ? passingFilter(connection.target, filter) : [];
  const { label, details } = describeContext(connection, shown, all);
  return [label, ...details].join(' · ');
}

async function cluster(leaks = 0) {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-alive');
  for (let index = 0; index < leaks; index++) addLeakedNic(sandbox, `leak-${index}`);
  const session = await openSession(sandbox.env);
  return {
    sandbox,
    cloud: session.api.cloud,
    scan: async () => (await session.scan()).report,
    connectError: () => openSession(sandbox.env).catch((error: unknown) => error),
  };
}

describe('what the tree says', () => {
  test('clean names its clusters and the age of each scan, and never one that failed', async () => {
    const { sandbox, scan, connectError } = await cluster();
    const report = await scan();
    const now = Date.parse(report.scannedAt);
    const older = { ...report, scannedAt: new Date(now - 12 * MINUTE).toISOString() };
    sandbox.cluster.expireToken();
    const [prod, dev, staging] = [open('prod', report), open('dev', older), failed('staging', await connectError())];

    expect(headline([prod], '', now)).toBe('No orphans in what was examined of prod. Scanned just now.');
    expect(headline([prod, staging, dev], '', now)).toBe(
      'Expired: staging could not be read. No orphans in what was examined of prod and dev. ' +
        'Scanned prod just now and dev 12 min ago.',
    );
    expect([prod, staging].map((each) => rowOf(each))).toEqual(['prod · no orphans', 'Expired: staging']);
    expect(emptyStateOf([staging])).toBeUndefined();
  });

  test('a login that expires later leads its row, tells whose it is, and counts no orphans', async () => {
    const { sandbox, scan, cloud } = await cluster();
    const renew = sandbox.cluster.expireToken();
    const ofCluster = open('prod', await scan(), { cloud });
    renew();
    sandbox.azure.expireToken();
    const ofCloud = open('prod', await scan(), { cloud });

    expect([ofCluster, ofCloud].map((each) => [rowOf(each), faultOf(each)?.side, headline([each], '')])).toEqual([
      ['Expired: prod', 'kubernetes', 'Expired: prod could not be read.'],
      ['Signed out of Azure: prod', 'azure', 'Signed out of Azure: prod could not be read.'],
    ]);
  });

  test('a server that is gone is unreachable, and a scan that failed hides an older clean one', async () => {
    const { sandbox, scan, connectError } = await cluster();
    const clean = await scan();
    await sandbox.cluster.close();
    const error = await connectError();
    expect(rowOf(failed('prod', error))).toBe('Unreachable: prod');
    const stale = open('prod', clean, { failure: errorDataOf(error) });
    expect([rowOf(stale), headline([stale], '')]).toEqual([
      'Unreachable: prod',
      'Unreachable: prod could not be read.',
    ]);
  });

  test('a forbidden list is incomplete, not clean and not a failed connection', async () => {
    const { sandbox, scan } = await cluster(1);
    sandbox.cluster.forbid('nodeclaims');
    const prod = open('prod', await scan());
    expect(rowOf(prod)).toMatch(/^prod · incomplete · \d+ (is|are) unknown$/);
    expect(headline([prod], '')).toMatch(/^Incomplete: could not read nodeclaims/);
  });

  test('one cluster under two names, or beside its snapshot, is counted once', async () => {
    const { sandbox, scan } = await cluster(2);
    const first = await scan();
    addLeakedNic(sandbox, 'leak-late');
    const all = [open('prod', first), open('prod-admin', await scan())];
    const snapshot = open('monday.json', { ...first, target: { ...first.target, mode: 'files' } });
    const demo = open('demo', { ...first, target: { ...first.target, mode: 'demo' } });
    expect([all, [...all, snapshot], [...all, demo]].map(orphanCount)).toEqual([3, 3, 5]);
    expect(headline(all, '')).toMatch(/^In prod and prod-admin: 3 orphans/);
    expect(rowOf(all[1], all)).toBe('prod-admin · 3 orphans · same cluster as prod');
  });

  test('what the newer scan of a cluster no longer lists is not counted, unless that scan has a gap', async () => {
    const { sandbox, scan } = await cluster(2);
    const before = open('prod', await scan());
    sandbox.azure.remove(azureId('nic', 'aks-leak-0'));
    const after = await scan();
    expect(orphanCount([before, open('prod-admin', after)])).toBe(1);
    expect(orphanCount([before, open('prod-admin', { ...after, complete: false })])).toBe(2);
  });

  test('a filtered sweep leaves out a NEG whose fellows the filter hides', async () => {
    const world = await gke();
    const { name } = world.plant();
    const target = { label: 'prod', scan: await world.scan() };
    expect(withinFilter(target, 'europe-west1-b')).toEqual({
      ids: [],
      narrowedBy: expect.stringContaining('Left out: 1 orphan'),
    });
    expect(['gce-neg', name].map((filter) => withinFilter(target, filter).ids.length)).toEqual([3, 4]);
  });

  test("a filter matches a context's name, and the row says how much of it is shown", async () => {
    const prod = open('prod-EU', await (await cluster(2)).scan());
    expect(['eu', 'eu leak-1', 'asia leak-1'].map((filter) => rowOf(prod, [prod], filter))).toEqual([
      'prod-EU · 2 orphans',
      'prod-EU · 1 of 2 orphans',
      'prod-EU · 0 of 2 orphans',
    ]);
  });
});

describe('which connections are one', () => {
  test('a choice is the same whatever its tenant or the order of its options', () => {
    expect(isSameChoice({ context: 'a', kubeconfig: undefined }, { tenant: 't', context: 'a' })).toBe(true);
    expect(isSameChoice({ context: 'a' }, { context: 'a', demo: true })).toBe(false);
    expect(isSameChoice({ context: 'a' }, { context: 'a', kubeconfig: '/other' })).toBe(false);
    expect(isSameChoice({ retiredCluster: 'a', region: 'x' }, { retiredCluster: 'a', region: 'y' })).toBe(false);
  });

  test('a context is the same only with the same name and cluster', () => {
    const of = (label: string, uid: string, mode = 'live') =>
      ({ label, target: { mode, cluster: { name: label, server: 's', uid } } }) as TargetState;
    const others = [of('a', '1'), of('a', '2'), of('b', '1'), of('a', '1', 'demo'), of('a', '1', 'files')];
    expect(others.map((other) => isSameContext(of('a', '1'), other))).toEqual([true, false, false, false, false]);
  });

  test('version 1 of the remembered connections opens whole', () => {
    const saved = JSON.parse(readFileSync(new URL('../fixtures/formats/connections-v1.json', import.meta.url), 'utf8'));
    expect(savedConnections.parse(saved)).toEqual(saved);
  });
});
