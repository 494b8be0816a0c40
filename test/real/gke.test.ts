import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  computeError,
  makeGke,
  namespace,
  negGroup,
  startSandbox,
  type KubeObject,
  type NegGroupOptions,
  type Sandbox,
} from '../../src/sandbox/index.ts';
import { gkeIdentity } from '../../src/sandbox/gcp/identity.ts';
import { ingressChain, legacyChain } from '../../src/sandbox/gcp/load-balancers.ts';
import { openSession, outcomesOf, scanAndPlan, sweep } from '../support/session.ts';
import { startKubernetes, type RealKubernetes } from './support/kubernetes.ts';
import { waitUntil } from './support/tools.ts';

let sandbox: Sandbox;
let kubernetes: RealKubernetes;

beforeAll(async () => {
  sandbox = await startSandbox();
  makeGke(sandbox.cluster);
  const controllers = ['garbagecollector', 'namespace'];
  kubernetes = await startKubernetes({ crds: sandbox.cluster.customTypes, controllers });
  await kubernetes.load(sandbox.cluster);
});

afterAll(() => Promise.all([kubernetes.close(), sandbox.close()]));

const open = (grace?: string) => openSession({ ...sandbox.env, ...kubernetes.env }, { grace });
const read = (object: KubeObject) => kubernetes.request('GET', kubernetes.pathOf(object));

async function plant(options: NegGroupOptions) {
  const group = negGroup(sandbox.cluster.uid, options);
  sandbox.gcp.put(...group.negs);
  await kubernetes.create(namespace(options.namespace));
  await kubernetes.putBackdated(group.record);
  return group;
}

it('a namespace stuck on the NEG finalizer finishes deleting after a sweep', async () => {
  const { name, service, record, negs } = await plant({ namespace: 'preview', service: 'web' });
  await kubernetes.create(service);
  const preview = namespace('preview');
  await kubernetes.request('DELETE', kubernetes.pathOf(preview));
  await waitUntil('the namespace controller has deleted all that it can', async () => {
    return (await read(preview)).text.includes('neg-finalizer in 1') && (await read(service)).status === 404;
  });

  const wait = await open();
  expect((await wait.diagnose({ subject: 'preview' })).findings).toMatchObject([
    {
      code: 'namespace-terminating',
      cause: expect.stringContaining('networking.gke.io/neg-finalizer'),
      evidence: expect.arrayContaining([expect.objectContaining({ check: 'NamespaceFinalizersRemaining' })]),
    },
    { code: 'neg-finalizer-stuck', object: { name } },
  ]);
  expect((await scanAndPlan(wait)).items).toEqual([]);

  expect(outcomesOf(await sweep(await open('2s'), { wait: true }))).toEqual({ [name]: 'deleted' });
  expect(negs.filter((neg) => sandbox.gcp.has(neg))).toEqual([]);
  expect((await read(record)).status).toBe(404);
  await waitUntil('the namespace is gone', async () => (await read(preview)).status === 404);
});

it('a failed delete leaves the finalizer and an Event, and the next sweep removes the record', async () => {
  const { name, record } = await plant({ namespace: 'shop', service: 'cart' });
  sandbox.gcp.traffic.fail({ method: 'DELETE', skip: 1, times: 1 }, computeError('forbidden'));
  expect(outcomesOf(await sweep(await open()))).toEqual({ [name]: 'failed' });
  expect((await read(record)).body.metadata.finalizers).toEqual(record.metadata.finalizers);
  const events = await kubernetes.request(
    'GET',
    `/api/v1/namespaces/shop/events?fieldSelector=involvedObject.name=${name}`,
  );
  expect(events.body).toMatchObject({ items: [{ type: 'Warning', reason: 'NegCRError' }] });

  expect(outcomesOf(await sweep(await open()))).toEqual({ [name]: 'deleted' });
  expect((await read(record)).status).toBe(404);
});

it('a Service that returns between plan and apply keeps its NEGs', async () => {
  const { name, service, negs } = await plant({ namespace: 'returning', service: 'web' });
  const session = await open();
  const plan = await scanAndPlan(session);
  expect(plan.items).toMatchObject([{ name }]);
  await kubernetes.create(service);
  expect((await session.apply(plan, { approval: {} })).results).toMatchObject([
    { name, outcome: 'skipped', verdict: 'in-use' },
  ]);
  expect(negs.filter((neg) => sandbox.gcp.has(neg))).toEqual(negs);
});

it('a load balancer stays while its owner exists or is being deleted, and goes once the finalizer is stripped', async () => {
  const identity = gkeIdentity(sandbox.cluster.uid);
  const owner = { namespace: 'store', name: 'web' };
  const chains = [
    legacyChain(identity, { ...owner, isLocal: true }),
    ingressChain(identity, { ...owner, hasTls: true }),
  ];
  const parts = chains.flatMap((chain) => chain.parts);
  sandbox.gcp.put(...identity.vms, ...chains.flatMap(({ all }) => all));
  await kubernetes.create(namespace('store'));
  // Written as it is, because the Service's UID is in the names.
  for (const chain of chains) await kubernetes.putBackdated(chain.owner);

  const sweepAll = async () => {
    await sweep(await openSession({ ...sandbox.env, ...kubernetes.env }, { allKinds: true }));
    return parts.filter((part) => sandbox.gcp.has(part));
  };
  expect(await sweepAll()).toEqual(parts);
  for (const chain of chains) await kubernetes.request('DELETE', kubernetes.pathOf(chain.owner));
  expect(await sweepAll()).toEqual(parts);
  for (const chain of chains)
    await kubernetes.request('PATCH', kubernetes.pathOf(chain.owner), { metadata: { finalizers: null } });
  expect(await sweepAll()).toEqual([]);
});
