import { describe, expect, it } from 'vitest';
import { readHistory } from '../../src/app/index.ts';
import { l7Name } from '../../src/providers/gcp/neg/names.ts';
import { describeOutcomes } from '../../src/report/wording.ts';
import {
  backendService,
  computeError,
  GKE,
  hours,
  neg,
  negDescription,
  negName,
  svcneg,
  SVCNEGS,
  uuidFor,
} from '../../src/sandbox/index.ts';
import { openSession, sweep, verdictsOf } from '../support/session.ts';
import { gke, NEG_FINALIZER, WEB, type World } from './world.ts';

const DELETING = { deletingForMs: hours(1) };
const ONE_ZONE = { zones: [GKE.zones[0]] };

const leftovers = ({ gcp, cluster }: World) => [...gcp.list().map(({ name }) => name), ...cluster.names(SVCNEGS)];
const finalizersOf = ({ cluster }: World, name: string) => cluster.get(SVCNEGS, name, 'shop')?.metadata.finalizers;

describe('the three cases', () => {
  it('deleting and unwanted: the NEGs, then the finalizer', async () => {
    const world = await gke();
    const { name } = world.plant(DELETING);
    const plan = await world.plan();
    expect(plan.items).toMatchObject([{ kind: 'svcneg', name, takes: [{}, {}, {}] }]);
    expect(await world.sweep(plan)).toMatchObject([{ name, outcome: 'deleted' }]);
    expect(world.writes).toEqual(['DELETE neg', 'DELETE neg', 'DELETE neg', 'PATCH record']);
    expect(leftovers(world)).toEqual([]);
  });

  it('deleting but wanted: nothing', async () => {
    const world = await gke();
    world.cluster.put(world.plant(DELETING).service);
    expect(await world.sweep()).toEqual([]);
    expect(world.writes).toEqual([]);
  });

  it('not deleting and unwanted: the NEGs, the finalizer, then the record', async () => {
    const world = await gke();
    world.plant();
    expect(await world.sweep()).toMatchObject([{ outcome: 'deleted' }]);
    expect(world.writes).toEqual(['DELETE neg', 'DELETE neg', 'DELETE neg', 'PATCH record', 'DELETE record']);
    expect(leftovers(world)).toEqual([]);
  });

  it('writes nothing in a dry run', async () => {
    const world = await gke();
    world.plant();
    expect(await world.dryRun()).toMatchObject([{ outcome: 'would-delete' }]);
    expect(world.writes).toEqual([]);
  });
});

describe("a record's NEGs", () => {
  it('are found by name in every zone and subnet when it lists none', async () => {
    const world = await gke();
    const description = negDescription(world.cluster.uid, WEB);
    const inExtraSubnet = l7Name(GKE.ingressUid.slice(0, 8), { ...WEB, port: '80' }, 'extra');
    world.gcp.put(
      neg(negName(WEB), { description, zone: 'us-east4-a' }),
      neg(inExtraSubnet, { description, subnet: 'extra' }),
    );
    world.cluster.put(svcneg(WEB, [], DELETING));
    expect(await world.sweep()).toMatchObject([{ kind: 'svcneg', outcome: 'deleted' }]);
    expect(leftovers(world)).toEqual([]);
  });

  it("do not include another cluster's or another Service's of the same name", async () => {
    const world = await gke();
    const heir = { namespace: 'other', service: 'heir', name: 'web-neg' };
    const theirs = neg('web-neg', { description: negDescription(uuidFor('another cluster'), WEB), zone: 'us-east4-a' });
    const { service } = world.plant({ ...heir, ...ONE_ZONE });
    world.gcp.put(theirs);
    world.cluster.put(service, svcneg({ ...WEB, name: 'web-neg' }, [theirs], DELETING));
    expect(await world.sweep()).toMatchObject([{ id: `${SVCNEGS}/shop/web-neg`, outcome: 'deleted' }]);
    expect(world.writes).toEqual(['PATCH record']);
  });

  it('go alone when a wanted record marks them TO_BE_DELETED, and stay when INACTIVE', async () => {
    const world = await gke();
    const { name, negs, service } = world.plant();
    const states = ['ACTIVE', 'INACTIVE', 'TO_BE_DELETED'];
    const networkEndpointGroups = negs.map(({ id, selfLink }, index) => ({ id, selfLink, state: states[index] }));
    world.cluster.put(service);
    world.cluster.patch(SVCNEGS, name, { status: { networkEndpointGroups } }, 'shop');
    expect(await world.sweep()).toMatchObject([{ kind: 'gce-neg', outcome: 'deleted' }]);
    expect(negs.map((each) => world.gcp.has(each))).toEqual([true, true, false]);
    expect(finalizersOf(world, name)).toEqual([NEG_FINALIZER]);
  });

  it('stay when given up, if a policy entry protects their record', async () => {
    const world = await gke();
    const { name, negs, service } = world.plant();
    const networkEndpointGroups = negs.map(({ id, selfLink }) => ({ id, selfLink, state: 'TO_BE_DELETED' }));
    world.cluster.put(service);
    world.cluster.patch(SVCNEGS, name, { status: { networkEndpointGroups } }, 'shop');
    const session = await openSession(world.sandbox.env);
    await session.api.protect([{ kind: 'svcneg', id: `${SVCNEGS}/shop/${name}`, name }]);
    expect(verdictsOf((await session.scan()).report, 'gce-neg')).toEqual({ [name]: 'protected' });
  });

  it('are journaled with their record', async () => {
    const world = await gke();
    const { negs } = world.plant();
    const session = await openSession(world.sandbox.env);
    await sweep(session);
    const { sweeps } = await readHistory(session.host.env);
    expect(sweeps[0].items[0].takenStates).toMatchObject(
      negs.map(({ selfLink, description }) => ({ selfLink, description })),
    );
  });

  it('go with their record when only NEGs are asked for', async () => {
    const world = await gke();
    world.plant();
    expect(await world.sweep(undefined, { kinds: ['gce-neg'] })).toMatchObject([
      { kind: 'svcneg', outcome: 'deleted' },
    ]);
    expect(leftovers(world)).toEqual([]);
  });

  it('go when only records are asked for, even if they have none', async () => {
    const world = await gke();
    const { name } = world.plant(ONE_ZONE);
    world.cluster.remove(SVCNEGS, name, 'shop');
    expect(await world.sweep(undefined, { kinds: ['svcneg'] })).toMatchObject([
      { kind: 'gce-neg', name, outcome: 'deleted' },
    ]);
  });

  it('are never fetched from a link in the record', async () => {
    const world = await gke();
    const { name, negs } = world.plant(ONE_ZONE);
    const selfLink = negs[0]?.selfLink.replace('https://www.googleapis.com', world.sandbox.azure.url);
    world.cluster.patch(
      SVCNEGS,
      name,
      { status: { networkEndpointGroups: [{ selfLink }, { selfLink: '???' }] } },
      'shop',
    );
    expect(await world.sweep()).toMatchObject([{ outcome: 'deleted' }]);
    expect(world.sandbox.azure.traffic.requests()).toEqual([]);
  });

  it.each([DELETING, {}])("go without touching another's finalizer (%o)", async (options) => {
    const world = await gke();
    const { name } = world.plant({ ...options, finalizers: ['example.com/audit', NEG_FINALIZER] });
    expect(await world.sweep()).toMatchObject([
      { outcome: 'skipped', verdict: 'blocked', reason: expect.stringContaining('example.com/audit') },
    ]);
    expect(world.gcp.list()).toEqual([]);
    expect(finalizersOf(world, name)).toEqual(['example.com/audit']);
  });
});

describe('when the world changes', () => {
  it('spares a Service that returns between plan and apply', async () => {
    const world = await gke();
    const { service } = world.plant(DELETING);
    const plan = await world.plan();
    world.cluster.put(service);
    expect(await world.sweep(plan)).toMatchObject([{ outcome: 'skipped', verdict: 'in-use' }]);
    expect(world.writes).toEqual([]);
  });

  it.each([1, 2, 3, 4])('stops at once when the Service returns after step %i', async (step) => {
    const world = await gke();
    const { name, service } = world.plant();
    world.afterWrite(step, () => world.cluster.put(service));
    const results = await world.sweep();
    expect(results).toMatchObject([{ outcome: 'skipped', verdict: 'in-use', partlyDone: true }]);
    expect(results[0].reason.split('Done so far: ')[1].split('; ')).toHaveLength(step);
    expect(describeOutcomes(results)).toBe('1 skipped (1 partly done)');
    expect(world.writes).toHaveLength(step);
    expect(world.cluster.names(SVCNEGS)).toEqual([name]);
  });

  it('says which NEGs went before one failed', async () => {
    const world = await gke();
    world.plant();
    world.gcp.traffic.fail({ method: 'DELETE', path: /europe-west1-d/ }, 403);
    expect(await world.sweep()).toMatchObject([
      { outcome: 'failed', partlyDone: true, reason: expect.stringMatching(/Done so far: .*west1-b; .*west1-c\.$/) },
    ]);
  });

  it('spares a NEG that was created again, though its id differs only in the last digit', async () => {
    const world = await gke();
    const description = negDescription(world.cluster.uid, WEB);
    const build = (id: string) => neg(negName(WEB), { description, overrides: { id } });
    world.gcp.put(build('9007199254740992000'));
    world.cluster.put(svcneg(WEB, [build('9007199254740992000')]));
    const plan = await world.plan();
    world.gcp.put(build('9007199254740992001'));
    expect(await world.sweep(plan)).toMatchObject([{ outcome: 'skipped' }]);
    expect(world.writes).toEqual([]);
  });

  it('keeps the finalizer when the list turns partial after the last NEG', async () => {
    const world = await gke();
    const { name } = world.plant({ ...DELETING, ...ONE_ZONE });
    world.afterWrite(1, () => world.gcp.makeUnreachable('zones/europe-west1-d'));
    expect(await world.sweep()).toMatchObject([{ outcome: 'skipped', verdict: 'unknown' }]);
    expect(finalizersOf(world, name)).toEqual([NEG_FINALIZER]);
  });

  it.each([...[1, 2, 3].map((step) => [step, DELETING] as const), ...[1, 2, 3, 4].map((step) => [step, {}] as const)])(
    'finishes in a second run after a stop at step %i (%o)',
    async (step, options) => {
      const world = await gke();
      const { name } = world.plant(options);
      const stop = new AbortController();
      world.afterWrite(step, () => stop.abort());
      expect(await world.sweep(undefined, {}, stop.signal)).toMatchObject([{ outcome: 'deferred' }]);
      expect(world.writes).toHaveLength(step);
      expect(world.cluster.names(SVCNEGS)).toEqual([name]);

      expect(await world.sweep()).toMatchObject([{ outcome: 'deleted' }]);
      expect(leftovers(world)).toEqual([]);
    },
  );
});

describe('a failed delete', () => {
  it.each<[string, string, (world: World, doomed: ReturnType<World['plant']>) => unknown]>([
    [
      'a denial',
      'failed',
      ({ gcp }, { name }) => gcp.traffic.fail({ method: 'DELETE', path: name }, computeError('forbidden')),
    ],
    [
      'an operation that is DONE with an error',
      'failed',
      ({ gcp }, { negs }) => gcp.endDeleteWith(negs[0]!, 'INTERNAL_ERROR'),
    ],
    [
      'errors until it gives up',
      'failed',
      ({ gcp }, { name }) =>
        gcp.traffic.fail(
          { method: 'DELETE', path: name },
          { ...computeError('backendError'), headers: { 'retry-after': '0' } },
        ),
    ],
    [
      'a backend that was added at the last moment',
      'skipped',
      ({ gcp }, { name, negs }) =>
        gcp.traffic.before({ method: 'DELETE', path: name }, () => gcp.put(backendService('late', negs))),
    ],
    [
      'a backend that was added during the operation',
      'skipped',
      ({ gcp }, { name, negs }) =>
        gcp.traffic.after({ method: 'DELETE', path: name }, () => gcp.put(backendService('late', negs))),
    ],
  ])('after %s keeps the finalizer, records an Event and goes on', async (_, outcome, sabotage) => {
    const world = await gke();
    const doomed = world.plant({ service: 'api', ...ONE_ZONE, ...DELETING });
    world.plant(ONE_ZONE);
    sabotage(world, doomed);
    expect(await world.sweep()).toMatchObject([{ name: doomed.name, outcome }, { outcome: 'deleted' }]);
    expect(leftovers(world)).toEqual([doomed.name, ...(outcome === 'skipped' ? ['late'] : []), doomed.name]);
    expect(finalizersOf(world, doomed.name)).toEqual([NEG_FINALIZER]);
    expect(world.cluster.list('events')).toMatchObject([
      {
        type: 'Warning',
        reason: 'NegCRError',
        message: expect.stringContaining(`${doomed.name} in europe-west1-b`),
        involvedObject: { uid: doomed.record.metadata.uid },
      },
    ]);
  });
});

describe('a retired cluster', () => {
  const retiredCluster = uuidFor('retired');
  const options = { retiredCluster, project: GKE.project };

  it('leaves a NEG that is foreign until declared, and then goes only by name, with no cluster', async () => {
    const world = await gke();
    const left = neg('ingressgateway', { description: negDescription(retiredCluster, WEB), zone: 'us-west4-a' });
    world.gcp.put(left, ...world.group(ONE_ZONE).negs);
    expect((await world.scan()).resources.find(({ name }) => name === left.name)).toMatchObject({
      verdict: 'foreign',
      reason: expect.stringContaining('may be alive'),
      notes: [expect.stringContaining(GKE.network)],
    });

    await world.cluster.close();
    expect(await world.verdicts(options)).toEqual(['foreign', 'review']);
    expect(await world.sweep(undefined, options)).toMatchObject([{ outcome: 'skipped', verdict: 'review' }]);
    expect(await world.deleteByName(left.name, options)).toMatchObject([{ outcome: 'deleted' }]);
    expect(world.gcp.list().map(({ name }) => name)).toEqual([negName(WEB)]);
  });

  it('cannot be the connected one', async () => {
    const world = await gke();
    await expect(world.scan({ ...options, retiredCluster: world.cluster.uid.toUpperCase() })).rejects.toThrow(
      /cluster/,
    );
  });
});
