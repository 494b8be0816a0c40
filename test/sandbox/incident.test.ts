import { expect, onTestFinished, test, vi } from 'vitest';
import { azureId, hours, startDemo, type Demo } from '../../src/sandbox/index.ts';
import { listAt, textAt } from '../../src/sandbox/json.ts';
import { openSession, verdictsOf } from '../support/session.ts';

async function openDemo(): Promise<Demo> {
  const demo = await startDemo({ throttle: false });
  onTestFinished(() => demo.close());
  return demo;
}

const namesIn = ({ cluster, azure }: Demo) => ({
  ...Object.fromEntries(['nodeclaims', 'nodes'].map((resource) => [resource, cluster.names(resource)])),
  leases: cluster.names('leases').sort(),
  nics: azure.names('nic'),
  vms: azure.names('vm'),
});

test('each play leaves its own leaks and nothing else, and no log line', async () => {
  const demo = await openDemo();
  const before = namesIn(demo);
  const plays = await Promise.all([1, 2].map(() => demo.playIncident({ speed: Infinity })));
  const all = (story: keyof (typeof plays)[number]): string[] => plays.flatMap((play) => play[story]);
  expect(
    [all('failedCreates'), all('healthy'), all('launchRace'), all('leaseRace')].map(({ length }) => length),
  ).toEqual([24, 10, 2, 2]);
  expect(namesIn(demo)).toEqual({
    ...before,
    leases: [...before.leases, ...all('leaseRace')].sort(),
    nics: [...before.nics, ...all('failedCreates'), ...all('launchRace')].sort(),
    vms: [...before.vms, ...all('launchRace')].sort(),
  });

  const session = await openSession(demo.env);
  const { findings } = await session.diagnose();
  for (const name of [...all('launchRace'), ...all('leaseRace')])
    expect(JSON.stringify(findings)).not.toContain(name.replace('aks-', ''));
  const verdicts = verdictsOf(session.lastScan!.report, 'azure-nic');
  expect(new Set(all('failedCreates').map((name) => verdicts[name]))).toEqual(new Set(['orphan']));
});

test('the failed creates fill one subnet and spill into the other, and no address is given twice', async () => {
  const demo = await openDemo();
  const [first, second] = [await demo.playIncident({ speed: Infinity }), await demo.playIncident({ speed: Infinity })];
  const configurations = (name: string): unknown[] =>
    listAt(demo.azure.get(azureId('nic', name)), 'properties.ipConfigurations');
  const subnetsOf = (names: string[]): unknown[] => [
    ...new Set(names.map((name) => textAt(configurations(name)[0], 'properties.subnet.id')?.split('/').at(-1))),
  ];
  expect([subnetsOf(first.failedCreates), subnetsOf(second.failedCreates)]).toEqual([
    ['nodes-a'],
    ['nodes-a', 'nodes-b'],
  ]);
  const addresses = demo.azure
    .names('nic')
    .flatMap(configurations)
    .map((each) => textAt(each, 'properties.privateIPAddress'));
  expect(new Set(addresses).size).toBe(addresses.length);
});

test('a play that is stopped finishes the story that it has begun, and begins no other', async () => {
  const demo = await openDemo();
  const claims = demo.cluster.names('nodeclaims');
  const stop = new AbortController();
  const playing = demo.playIncident({ signal: stop.signal, speed: 0.001 });
  await expect.poll(() => demo.cluster.names('nodeclaims').length).toBe(claims.length + 1);
  stop.abort();
  const played = await playing;
  expect(played).toEqual({ launchRace: [expect.any(String)], healthy: [], failedCreates: [], leaseRace: [] });
  expect(demo.cluster.names('nodeclaims')).toEqual(claims);
  expect(demo.azure.names('vm')).toContain(played.launchRace[0]);
});

test.each(['demo-aks', 'demo-gke', 'demo-eks'])('%s is after an hour what it was at the start', async (context) => {
  const stateOf = async (demo: Demo) => {
    const session = await openSession(demo.env, { context });
    const { findings, complete } = await session.diagnose();
    return {
      complete,
      verdicts: session.lastScan?.report.resources
        .map(({ kind, name, verdict }) => `${kind} ${name} ${verdict}`)
        .sort(),
      findings: findings.map(({ code, object, severity }) => `${code} ${object.name} ${severity}`).sort(),
    };
  };
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - hours(1) });
  const old = await openDemo().finally(() => vi.useRealTimers());
  expect(await stateOf(old)).toEqual(await stateOf(await openDemo()));
});
