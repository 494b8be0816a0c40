import { expect, test } from 'vitest';
import type { Switches } from '../../src/lifecycle/diagnosis.ts';
import { exploreRaces } from '../../src/lifecycle/races/explore.ts';

const [INSTANCE, LEASE, ORDER] = [
  'launch-terminate-race',
  'node-deleted-before-registered',
  'initialized-before-registered',
];
const singleWorker = true;
const bothGuards = { registeredBeforeInitialized: true, deleteOnlyRegisteredNodes: true };

test.each<[string, Partial<Switches>, number, string[]]>([
  ['no fix', {}, 61, [INSTANCE, LEASE, ORDER]],
  ['one worker', { singleWorker }, 58, [LEASE, ORDER]],
  ['Registered before Initialized alone', { singleWorker, registeredBeforeInitialized: true }, 44, [LEASE]],
  ['deleting only registered Nodes alone', { singleWorker, deleteOnlyRegisteredNodes: true }, 48, [ORDER]],
  ['the kubelet fix alone', { singleWorker, kubeletLeaseFix: true }, 50, [ORDER]],
  ['Karpenter v1.1', { singleWorker, ...bothGuards }, 39, []],
  [
    'every fix and a lost write',
    { singleWorker, ...bothGuards, kubeletLeaseFix: true, lostStatusWrite: true },
    42,
    [INSTANCE],
  ],
])('with %s', (_, switches, states, leaks) => {
  const exploration = exploreRaces(switches);
  expect([exploration.states, exploration.leaks.map(({ code }) => code)]).toEqual([states, leaks]);
});

test('in all 32 combinations, each leak depends on exactly the switches that address it', () => {
  const names = exploreRaces({}).switchInfo.map(({ name }) => name);
  expect(names).toHaveLength(5);
  for (let bits = 0; bits < 32; bits++) {
    const { switches, leaks } = exploreRaces(
      Object.fromEntries(names.map((name, bit) => [name, ((bits >> bit) & 1) === 1])),
    );
    const expected = [
      (!switches.singleWorker || switches.lostStatusWrite) && INSTANCE,
      !switches.deleteOnlyRegisteredNodes && !switches.kubeletLeaseFix && LEASE,
      !switches.registeredBeforeInitialized && ORDER,
    ];
    expect(
      leaks.map(({ code }) => code),
      JSON.stringify(switches),
    ).toEqual(expected.filter(Boolean));
  }
});

test('the shortest instance leak is read, delete, create, finalize, persist', () => {
  const [instance, lease] = exploreRaces({}).leaks;
  expect(instance?.trace.map(({ action }) => action.split(' ')[0])).toEqual([
    'reads',
    'deletes',
    'creates',
    'sees',
    'tries',
  ]);
  expect(instance?.trace.at(-1)?.after).toEqual({ claim: 'gone', instance: 'running', node: 'none', lease: 'none' });
  expect(lease?.trace.at(-1)?.after).toEqual({ claim: 'gone', instance: 'gone', node: 'gone', lease: 'ownerless' });
});
