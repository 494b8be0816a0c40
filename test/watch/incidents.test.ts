import { describe, expect, test } from 'vitest';
import { Incidents } from '../../src/app/watch/incidents.ts';
import { HOUR, isoTime, MINUTE, SECOND } from '../../src/common/time.ts';
import type { ResourceReport, ScanReport } from '../../src/engine/scan/report.ts';
import type { Cause, LifecycleFinding, Timeline } from '../../src/lifecycle/diagnosis.ts';
import { subnetsWith, type SubnetState } from './subnet-readings.ts';

const START = Date.parse('2027-01-01T00:00:00Z');
const KINDS = [{ name: 'azure-nic', singular: 'NIC', plural: 'NICs' }] as ScanReport['kinds'];

interface State {
  resources?: ResourceReport[];
  findings?: LifecycleFinding[];
  /** By code. */
  causes?: Record<string, ResourceReport[]>;
  /** By claim. */
  timelines?: Record<string, ResourceReport[]>;
  unread?: string;
  subnet?: SubnetState;
}

const nic = (name: string, verdict = 'orphan', createdAt = START + MINUTE) =>
  ({
    id: `/nics/${name}`,
    uid: name,
    name,
    kind: 'azure-nic',
    verdict,
    createdAt: isoTime(createdAt),
  }) as ResourceReport;
const oldNic = (name: string, verdict = 'orphan') => nic(name, verdict, START - HOUR);
const burst = (prefix: string, length: number, verdict = 'in-flight') =>
  Array.from({ length }, (_, index) => nic(`${prefix}${index}`, verdict));
const finding = (code: string, claim: string, severity = 'error') =>
  ({
    code,
    severity,
    summary: 'It raced.',
    object: { kind: 'NodeClaim', name: claim },
    timeline: claim,
  }) as LifecycleFinding;
const failedCreates = (resources: ResourceReport[]): State => ({ resources, causes: { 'failed-create': resources } });

function watching(first: State = {}) {
  const incidents = new Incidents();
  let [now, startedAt] = [START, START];
  function see(
    { resources = [], findings = [], causes = {}, timelines = {}, unread, subnet }: State,
    afterMs = SECOND,
  ) {
    const ids = (some: ResourceReport[]) => some.map(({ id }) => id);
    const sources = ['nodes', 'azure-nics'].map((name) => ({ name, error: name === unread ? 'Down.' : undefined }));
    const diagnosis = {
      findings,
      causes: Object.entries(causes).map(
        ([code, some]) => ({ code, summary: `${some.length} from ${code}`, resourceIds: ids(some) }) as Cause,
      ),
      timelines: Object.entries(timelines).map(([claim, some]) => ({ claim, resourceIds: ids(some) }) as Timeline),
    };
    const report = { resources, sources: sources as ScanReport['sources'], kinds: KINDS };
    const update = {
      scanned: { report },
      diagnosis,
      subnets: subnet && subnetsWith(subnet),
      status: { startedAt: isoTime(startedAt) },
    };
    return incidents.follow(update, (now += afterMs)).map(({ summary }) => summary);
  }
  const stay = (state: State, ms: number) => Array.from({ length: ms / MINUTE }, () => see(state, MINUTE)).flat();
  expect(see(first)).toEqual([]);
  return { see, stay, restart: () => (startedAt = now += 5 * MINUTE) };
}

describe('what was there when the watch began', () => {
  test('is none, also when it ripens, or changes its cause', () => {
    const findings = [finding('never-registered', 'a')];
    const { see } = watching({
      findings,
      resources: [oldNic('a'), oldNic('b', 'in-flight'), oldNic('c', 'protected')],
    });
    expect(see({ findings, ...failedCreates(['a', 'b', 'c'].map((name) => oldNic(name))) })).toEqual([]);
  });

  test('is none when it first shows after a gap at the start, unless it was made since', () => {
    const { see } = watching({ unread: 'azure-nics' });
    const state = { findings: [finding('instance-gone', 'a')], resources: [oldNic('old'), nic('new')] };
    expect(see(state)).toEqual(['A new leak: 1 NIC.']);
    expect(see(state)).toEqual([]);
  });

  test('is none when it could not be judged at first', () => {
    const { see } = watching({ resources: [oldNic('a', 'unknown')] });
    expect(see({ resources: [oldNic('a')] })).toEqual([]);
  });

  test('can still leak, if it was in use', () => {
    const { see } = watching({ resources: [oldNic('a', 'in-use')] });
    expect(see({ resources: [oldNic('a')] })).toEqual(['A new leak: 1 NIC.']);
  });

  test('does not hide a new leak of the same cause, or of the same name', () => {
    const { see } = watching(failedCreates([oldNic('a')]));
    expect(see(failedCreates([{ ...nic('a'), uid: 'again' }]))).toHaveLength(1);
  });
});

describe('a restart', () => {
  test('hides neither what was made before it, nor what was in use, nor a finding', () => {
    const { see, restart } = watching({ resources: [oldNic('a', 'in-use')] });
    see({ resources: [oldNic('a', 'in-flight')] });
    restart();
    expect(see({ findings: [finding('race', 'x')], resources: [oldNic('a'), nic('b')] })).toEqual([
      'It raced. (race)',
      'A new leak: 2 NICs.',
    ]);
  });

  test('repeats nothing, and takes no old orphan of a wider scope for new', () => {
    const { see, restart } = watching();
    const state = { findings: [finding('race', 'x')], ...failedCreates(burst('a', 5)) };
    expect(see(state)).toHaveLength(2);
    restart();
    expect(see({ ...state, resources: [...burst('a', 5), oldNic('elsewhere')] })).toEqual([]);
  });
});

describe('a subnet', () => {
  const [roomy, full, filling] = [{}, { isFull: true }, { fullInMs: 20 * MINUTE }].map((subnet) => ({ subnet }));

  test('that becomes nearly full is one, however long it stays so, flaps or goes unread', () => {
    const { see, stay } = watching(roomy);
    expect(see(full)).toEqual(['Subnet a is 96% used, with room for no Node.']);
    const unread = { subnet: { isUnread: true } };
    expect([...stay(full, HOUR), ...stay(roomy, MINUTE), ...stay(unread, HOUR), ...see(full)]).toEqual([]);
    stay(roomy, HOUR);
    expect(see(full)).toHaveLength(1);
  });

  test('that will soon be full is one with its coming true, and a distant forecast is none', () => {
    const { see } = watching(roomy);
    expect(see({ subnet: { fullInMs: 9 * HOUR } })).toEqual([]);
    expect([...see(filling), ...see(full)]).toEqual([expect.stringMatching(/may be full at 00:20 UTC/)]);
  });

  test.each([
    ['it fills further', [{ subnet: { isFull: true, fullInMs: MINUTE } }]],
    ['it has had room', [roomy, full]],
  ])('that was nearly full when it could first be read is none, until %s', (_, later) => {
    const { see } = watching({ subnet: { isUnread: true } });
    expect([...see(full), ...see({ subnet: { limitsGap: { error: 'Down.' } } }), ...see(full)]).toEqual([]);
    expect(later.flatMap((state) => see(state))).toHaveLength(1);
  });
});

test('a burst of 400 is one, as it grows and ripens, and a burst much later is another', () => {
  const { see, stay } = watching();
  expect([5, 60, 400].flatMap((size) => see(failedCreates(burst('a', size))))).toEqual([
    'A new leak: 5 from failed-create.',
  ]);
  const ripe = burst('a', 400, 'orphan');
  expect(stay(failedCreates(ripe), HOUR)).toEqual([]);
  expect(see(failedCreates([...ripe, ...burst('b', 5)]))).toHaveLength(1);
});

test('a steady trickle is one for as long as it lasts', () => {
  const { stay } = watching();
  expect([1, 2, 3, 4, 5, 6].flatMap((size) => stay(failedCreates(burst('a', size)), 20 * MINUTE))).toHaveLength(1);
});

test('30 races of one code are one with all that they leak, and another code is another', () => {
  const { see, stay } = watching();
  const leaks = burst('a', 30);
  const races = leaks.map(({ name }) => finding('launch-terminate-race', name));
  const timelines = Object.fromEntries(leaks.map((leak) => [leak.name, [leak]]));
  expect(see({ findings: races.slice(0, 2) })).toEqual(['It raced. 1 other is like it. (launch-terminate-race)']);
  expect(see({ findings: races, timelines, ...failedCreates(leaks) })).toEqual([]);
  expect(see({ findings: [...races, finding('node-deleted-before-registered', 'b')] })).toHaveLength(1);
  expect(stay(failedCreates(burst('a', 30, 'orphan')), HOUR)).toEqual([]);
});

test('two findings about one claim are one, unless a warning turns into an error', () => {
  const { see } = watching();
  expect(see({ findings: [finding('race', 'a'), finding('missing-finalizer', 'a', 'warning')] })).toHaveLength(1);
  expect(see({ findings: [finding('slow', 'b', 'warning')] })).toHaveLength(1);
  expect(see({ findings: [finding('gone', 'b')] })).toHaveLength(1);
});

test('what is only in flight, or only of interest, is none', () => {
  const { see } = watching();
  expect(see({ resources: burst('a', 50), findings: [finding('draining', 'a', 'info')] })).toEqual([]);
});

test('flapping raises no repeat, and a finding that returns after a long quiet does', () => {
  const { see, stay } = watching();
  const bad = { findings: [finding('never-registered', 'a')], resources: [nic('b')] };
  const good = { resources: [nic('b', 'in-use')] };
  expect(see(bad)).toHaveLength(2);
  for (let round = 0; round < 6; round++) expect([...stay(good, 20 * MINUTE), ...see(bad)]).toEqual([]);
  stay(good, HOUR);
  expect(see(bad)).toEqual([expect.stringMatching(/never-registered/)]);
});

test.each([
  ['a gap', ({ stay }: ReturnType<typeof watching>) => stay({ unread: 'nodes' }, 3 * HOUR)],
  ['a night asleep', ({ see }: ReturnType<typeof watching>) => see({}, 9 * HOUR)],
])('%s does not end an incident', (_, interrupt) => {
  const watch = watching();
  const findings = [finding('never-registered', 'x')];
  expect(watch.see({ findings, ...failedCreates(burst('a', 5)) })).toHaveLength(2);
  interrupt(watch);
  expect(watch.see({ findings, ...failedCreates(burst('a', 50)) })).toEqual([]);
});

test('a list that was never readable does not make every later burst the first one', () => {
  const unread = 'nodes';
  const { see, stay } = watching({ unread });
  expect(see({ unread, ...failedCreates(burst('a', 5)) })).toHaveLength(1);
  stay({ unread }, HOUR);
  expect(see({ unread, ...failedCreates(burst('b', 5)) })).toHaveLength(1);
});
