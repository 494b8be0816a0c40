import { describe, expect, test } from 'vitest';
import {
  addEksMachine,
  addLeakedInstance,
  cniEni,
  csiVolume,
  ec2Error,
  EKS,
  karpenterInstance,
  minutes,
  type Ec2ErrorCode,
} from '../../src/sandbox/index.ts';
import { openSession, scanAndPlan } from '../support/session.ts';
import { eks, type World } from './world.ts';

const LIST_INSTANCES = { body: /Action=DescribeInstances.*MaxResults/ };
const DELETE_ENI = { body: 'Action=DeleteNetworkInterface' };
const sourceOf = async (world: World, name: string) =>
  (await world.scan()).sources.find((source) => source.name === name);

describe('reading', () => {
  test('every page is read, through throttling, and a scan writes nothing', async () => {
    const world = await eks();
    for (let index = 0; index < 1001; index++) world.leakEni(`leak-${index}`, { addresses: 1 });
    world.aws.traffic.fail({ body: 'NextToken', times: 1 }, ec2Error('RequestLimitExceeded'));
    expect(await world.scan()).toMatchObject({ complete: true, summary: { verdicts: { orphan: 1001 } } });
    expect(world.aws.traffic.writes()).toEqual([]);
  });

  test('an instance on a page that failed is not taken for gone', async () => {
    const world = await eks();
    const creators = ['a', 'b', 'c'].map((key) => karpenterInstance(key, { ageMs: minutes(1) }));
    world.aws.put(...creators, ...creators.map(({ InstanceId }) => cniEni(InstanceId, { instance: InstanceId })));
    world.aws.limitPageSize(2);
    world.aws.traffic.fail({ body: /Action=DescribeInstances.*NextToken/ }, ec2Error('InvalidParameterValue'));
    const report = await world.scan();
    expect(report.sources).toContainEqual(expect.objectContaining({ name: 'aws-instances', status: 'partial' }));
    expect(report.resources.filter(({ verdict }) => verdict === 'orphan')).toEqual([]);
  });

  test.each([
    ["a proxy's page", { status: 200, body: '<html><body>Sign in to continue</body></html>' }],
    ['an empty reply', { status: 200, body: '' }],
    ['half a reply', { status: 200, body: '<DescribeInstancesResponse><reservationSet><item><instancesSet><ite' }],
    ["a proxy's refusal", { status: 403, body: 'Forbidden' }],
  ])('%s is not an empty region', async (_, reply) => {
    const world = await eks();
    const id = world.leakEni();
    world.aws.traffic.fail(LIST_INSTANCES, reply);
    expect(await sourceOf(world, 'aws-instances')).toMatchObject({
      status: 'failed',
      error: expect.stringContaining("not in EC2's format"),
    });
    expect(await world.judged(id)).toMatchObject({ verdict: 'unknown' });
  });

  test('a list that pages for ever is given up', async () => {
    const world = await eks();
    const body = '<DescribeInstancesResponse><reservationSet/><nextToken>same</nextToken></DescribeInstancesResponse>';
    world.aws.traffic.fail(LIST_INSTANCES, { status: 200, body });
    expect(await sourceOf(world, 'aws-instances')).toMatchObject({
      status: 'failed',
      error: 'EC2 sent the same page twice.',
    });
  });

  test('a missing permission is named, without the encoded message', async () => {
    const world = await eks();
    world.aws.forbid('DescribeVolumes');
    expect(await sourceOf(world, 'aws-volumes')).toMatchObject({
      status: 'forbidden',
      error: 'ec2:DescribeVolumes is not allowed. You are not authorized to perform this operation.',
    });
  });

  test('a silent endpoint is given up', async () => {
    const world = await eks();
    world.aws.traffic.hang({ body: 'DescribeVolumes' });
    const env = { ...world.env, FLOTSAM_REQUEST_TIMEOUT_SECONDS: '0.5', KUBECONFIG: undefined };
    const session = await openSession(env, { retiredCluster: 'gone', region: EKS.region });
    const { sources } = (await session.scan()).report;
    expect(sources.find(({ name }) => name === 'aws-volumes')).toMatchObject({
      error: expect.stringContaining('Cannot reach'),
    });
  });
});

describe('writing', () => {
  test('each call carries one id, and a protected instance stops no other', async () => {
    const world = await eks();
    const [kept, leaked] = [addLeakedInstance(world, 'general-a'), addLeakedInstance(world, 'general-b')];
    addEksMachine(world.sandbox, 'general-second');
    world.aws.preventTermination(kept.id);
    world.aws.setShutdownDuration(300);
    const results = await world.sweep();
    expect(results.find(({ id }) => id === kept.id)).toMatchObject({
      outcome: 'skipped',
      reason: expect.stringContaining('disableApiTermination'),
    });
    expect(results.find(({ id }) => id === leaked.id)).toMatchObject({ outcome: 'deleted' });
    expect(world.aws.has(leaked.id)).toBe(false);
    expect(world.aws.traffic.writes().map(({ body }) => body.match(/InstanceId\./g)?.length)).toEqual([1, 1]);
  });

  test.each<Ec2ErrorCode>(['RequestLimitExceeded', 'InternalError', 'RequestExpired'])(
    'after %s nothing is sent again without a re-check',
    async (code) => {
      const world = await eks();
      const id = world.leakEni();
      world.aws.traffic.before(DELETE_ENI, () => world.aws.tag(id, { 'flotsam-keep': '' }));
      world.aws.traffic.fail({ ...DELETE_ENI, times: 1 }, ec2Error(code));
      expect(await world.sweep()).toMatchObject([{ outcome: 'skipped', verdict: 'protected' }]);
      expect(world.aws.traffic.writes()).toHaveLength(1);
    },
  );

  test.each(['RequestThrottled', 'RequestTimeout'])('%s is passing, even with status 400', async (code) => {
    const world = await eks();
    world.leakEni();
    const body = `<Response><Errors><Error><Code>${code}</Code><Message>Not now.</Message></Error></Errors></Response>`;
    world.aws.traffic.fail({ ...DELETE_ENI, times: 1 }, { status: 400, body });
    expect(await world.sweep()).toMatchObject([{ outcome: 'deleted' }]);
  });

  test.each<[Ec2ErrorCode, string]>([
    ['RequestLimitExceeded', 'already-gone'],
    ['InternalError', 'deleted'],
  ])('what is gone after %s is %s', async (code, outcome) => {
    const world = await eks();
    const id = world.leakEni();
    world.aws.traffic.before(DELETE_ENI, () => world.aws.remove(id));
    world.aws.traffic.fail(DELETE_ENI, ec2Error(code));
    expect(await world.sweep()).toMatchObject([{ outcome }]);
  });

  test('a lost reply is settled by reading', async () => {
    const world = await eks();
    world.leakEni();
    world.aws.traffic.dropReply(DELETE_ENI);
    expect(await world.sweep()).toMatchObject([{ outcome: 'deleted' }]);
    expect(world.aws.traffic.writes()).toHaveLength(1);
  });

  test.each<[Ec2ErrorCode, string]>([
    ['InvalidNetworkInterfaceID.NotFound', 'already-gone'],
    ['InvalidParameterValue', 'skipped'],
    ['InvalidNetworkInterface.InUse', 'skipped'],
    ['UnauthorizedOperation', 'failed'],
  ])('%s ends as %s', async (code, outcome) => {
    const world = await eks();
    world.leakEni();
    world.aws.traffic.fail(DELETE_ENI, ec2Error(code));
    expect(await world.sweep()).toMatchObject([{ outcome }]);
  });

  test('what comes to life after the plan is skipped', async () => {
    const world = await eks();
    const machine = addLeakedInstance(world, 'general-late');
    const eni = world.leakEni();
    const session = await world.open();
    const plan = await scanAndPlan(session);
    world.cluster.put(machine.node);
    world.aws.patch(eni, { Status: 'in-use', Attachment: { InstanceId: world.live.id, DeleteOnTermination: true } });
    const { results } = await session.apply(plan, { approval: {} });
    expect(results).toMatchObject([{ verdict: 'in-use' }, { verdict: 'in-use' }]);
    expect(world.aws.traffic.writes()).toEqual([]);
  });

  test("a sweep is paced below EC2's read limit", async () => {
    const world = await eks({ throttle: true });
    for (let index = 0; index < 55; index++) world.leakEni(`leak-${index}`);
    expect((await world.sweep()).filter(({ outcome }) => outcome === 'deleted')).toHaveLength(55);
    expect(world.aws.traffic.requests({ body: 'Describe' }).filter(({ status }) => status !== 200)).toEqual([]);
  });
});

describe('doctor', () => {
  const awsChecks = async (world: World) => {
    const { checks } = await (await world.open()).api.doctor();
    return Object.fromEntries(checks.filter(({ side }) => side === 'aws').map(({ check, status }) => [check, status]));
  };

  test('it names the identity and finds everything allowed, by dry runs on nothing that could be harmed', async () => {
    const world = await eks();
    const harmable = [addLeakedInstance(world, 'general-leaks').id, world.leakEni(), world.live.id];
    // Elastic Load Balancing has no dry run.
    expect(Object.entries(await awsChecks(world)).filter(([, status]) => status !== 'ok')).toEqual([
      ['Delete load balancers', 'unknown'],
      ['Delete target groups', 'unknown'],
    ]);
    expect((await (await world.open()).api.doctor()).identities.aws).toMatch(
      /keys in the environment .* account 111122223333$/,
    );
    expect(world.aws.traffic.writes()).toEqual([]);
    const dryRuns = world.aws.traffic.requests({ body: /Action=(Delete|Terminate)/ }).map(({ body }) => body);
    expect(dryRuns).toHaveLength(8);
    expect(harmable.filter((id) => dryRuns.join().includes(id))).toEqual([]);
  });

  test("a refusal counts only for one of the cluster's own resources", async () => {
    const world = await eks();
    for (const action of ['TerminateInstances', 'DeleteNetworkInterface', 'DeleteVolume']) world.aws.forbid(action);
    expect(await awsChecks(world)).toMatchObject({ 'Read ENIs': 'ok', 'Delete instances': 'unknown' });

    const attachedTo = world.live.id;
    world.aws.put(
      karpenterInstance('old', { state: 'terminated' }),
      cniEni('second', { attachedTo }),
      csiVolume('data', { attachedTo }),
    );
    expect(await awsChecks(world)).toMatchObject({
      'Delete instances': 'denied',
      'Delete ENIs': 'denied',
      'Delete volumes': 'denied',
    });
    world.leakEni();
    const session = await world.open();
    expect(await session.api.missingAccess(session.proposalOf(await scanAndPlan(session)))).toMatchObject([
      { deletes: 'aws-eni' },
    ]);
  });

  test("another account's credentials do not belong with the cluster", async () => {
    const world = await eks();
    world.aws.remove(world.live.id);
    expect(await awsChecks(world)).toMatchObject({ 'Cluster and cloud belong together': 'denied' });
  });
});
