import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addLeakedInstance, EKS } from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { scanAndPlan, scratchFolder } from '../support/session.ts';
import { eks } from './world.ts';

const OTHER = 'subnet-0bbbbbbbbbbbbbbb2';
const EMPTY = 'subnet-0ccccccccccccccc3';
const NAME = 'eksctl-prod-cluster/SubnetPrivateUSEAST1A';

/** A leak in each of two subnets. */
async function twoSubnets() {
  const world = await eks();
  const { aws } = world;
  aws.subnets.put(EKS.subnet, { name: NAME });
  aws.subnets.put(OTHER, { name: 'Batch jobs' });
  const cli = commandLine(world.sandbox.env);
  let lists = 0;
  aws.traffic.after({ when: ({ body }) => body.includes('DescribeSubnets') }, () => lists++);
  return {
    ...world,
    ...cli,
    here: world.leakEni('here'),
    there: world.leakEni('there', { subnet: OTHER }),
    lists: () => lists,
    policy(entry: string) {
      writeFileSync(cli.path('policy.yaml'), `protect:\n  - ${entry}\n`);
      return cli.path('policy.yaml');
    },
    files(withSubnets: boolean) {
      const folder = scratchFolder();
      const save = (name: string, value: object) => writeFileSync(join(folder, `${name}.json`), JSON.stringify(value));
      for (const type of ['instance', 'eni', 'volume'] as const) save(type, aws.dump(type));
      save('cluster', { apiVersion: 'v1', kind: 'List', items: world.cluster.list() });
      if (withSubnets) save('subnets', aws.subnets.describe());
      return ['--from', folder];
    },
  };
}

const idsWith = (verdict: string, { resources }: { resources: { id: string; verdict: string }[] }) =>
  resources.flatMap((each) => (each.verdict === verdict ? each.id : []));

describe('--subnet', () => {
  test('a Name tag sweeps that subnet alone', async () => {
    const { run, aws, here, there } = await twoSubnets();
    expect((await run(['sweep', '--dry-run', '--subnet', 'batch jobs'])).stdout).toContain("--subnet 'batch jobs'");
    expect((await run(['sweep', '--yes', '--subnet', 'batch jobs'])).code).toBe(0);
    expect([aws.has(here), aws.has(there)]).toEqual([true, false]);
    expect((await run(['explain', there, '--subnet', 'Batch jobs'])).stdout).toContain('deleted');
  });

  test('an id asks for nothing more, even a mistyped one or that of an empty subnet', async () => {
    const { run, aws, lists } = await twoSubnets();
    aws.forbid('DescribeSubnets');
    const codes = [];
    for (const id of [OTHER, EMPTY, OTHER.replace('0b', '0')])
      codes.push((await run(['scan', '--check', '--subnet', id])).code);
    codes.push((await run(['sweep', '--dry-run', '--subnet', OTHER])).code);
    expect([codes, lists()]).toEqual([[3, 0, 2, 0], 0]);
  });

  test('a name that two subnets bear is refused, though one is empty', async () => {
    const { run, aws } = await twoSubnets();
    aws.subnets.put(EMPTY, { name: 'batch JOBS', overrides: { VpcId: 'vpc-0other' } });
    const { code, stderr } = await run(['sweep', '--yes', '--subnet', 'Batch jobs']);
    expect([code, aws.traffic.writes()]).toEqual([2, []]);
    for (const word of ['names 2 subnets', OTHER, `${EMPTY} vpc-0other`]) expect(stderr).toContain(word);
  });

  test('unreadable names are an error, and never a clean subnet', async () => {
    const { run, aws } = await twoSubnets();
    aws.forbid('DescribeSubnets');
    for (const words of [
      ['scan', '--check'],
      ['sweep', '--yes'],
    ]) {
      const { code, stdout, stderr } = await run([...words, '--subnet', NAME]);
      expect([code, stdout, stderr]).toEqual([1, '', expect.stringContaining('ec2:DescribeSubnets')]);
    }
  });

  test.each([NAME.replace('Private', 'Privte'), 'SubnetPrivateUSEAST1A', 'Batch job'])(
    '--check refuses the typo %s',
    async (typo) => {
      const { code, stderr } = await (await twoSubnets()).run(['scan', '--check', '--subnet', typo]);
      expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean')]);
    },
  );

  test('an empty subnet is clean, and is said to be empty', async () => {
    const { json, aws } = await twoSubnets();
    aws.subnets.put(EMPTY, { name: 'Batch job' });
    const { code, document } = await json(['scan', '--check', '--subnet', 'Batch job']);
    expect([code, document.notices]).toEqual([0, [expect.stringContaining(EMPTY)]]);
  });

  test('files need the list of subnets, and say how to get it', async () => {
    const { run, json, files, there } = await twoSubnets();
    const lacking = await run(['scan', ...files(false), '--subnet', 'Batch jobs']);
    expect([lacking.code, lacking.stderr]).toEqual([1, expect.stringContaining('aws ec2 describe-subnets')]);
    const { document } = await json(['scan', ...files(true), '--subnet', 'Batch jobs']);
    expect(idsWith('orphan', document)).toEqual([there]);
  });
});

describe("a policy's subnet", () => {
  test.each([NAME, 'eksctl-prod-*', `[elsewhere, ${NAME}]`])(
    '%s protects by the Name tag, machines too',
    async (value) => {
      const world = await twoSubnets();
      const lost = addLeakedInstance(world, 'general-lost');
      const report = await world.scan({ policy: world.policy(`subnet: ${value}`) });
      expect(idsWith('protected', report)).toEqual(expect.arrayContaining([world.here, lost.id, world.live.id]));
      expect([report.complete, idsWith('orphan', report), world.lists()]).toEqual([true, [world.there], 1]);
    },
  );

  test('an entry for interfaces keeps the machine that would take one', async () => {
    const world = await twoSubnets();
    const lost = addLeakedInstance(world, 'general-lost');
    const policy = world.policy(`{ kind: aws-eni, subnet: ${NAME} }`);
    expect((await world.judged(lost.id, { policy }))?.verdict).toBe('blocked');
  });

  test('while the names are unreadable, only what it might protect is unknown', async () => {
    const world = await twoSubnets();
    world.aws.forbid('DescribeSubnets');
    const policy = world.policy(`{ name: ${world.here}, subnet: ${NAME} }`);
    const { code, document } = await world.json(['scan', '--policy', policy]);
    expect([code, idsWith('unknown', document), idsWith('orphan', document)]).toEqual([1, [world.here], [world.there]]);
    expect(JSON.stringify(document.coverage)).toContain('ec2:DescribeSubnets');
  });

  test.each([`subnet: ${OTHER}`, `subnet: "${OTHER}, ${EMPTY}"`, '{ kind: azure-nic, subnet: nodes-a }'])(
    '%s needs no list',
    async (entry) => {
      const world = await twoSubnets();
      world.aws.forbid('DescribeSubnets');
      const report = await world.scan({ policy: world.policy(entry) });
      expect([report.complete, idsWith('orphan', report).includes(world.here), world.lists()]).toEqual([true, true, 0]);
    },
  );

  test.each([
    ['is written', 'protected'],
    ['cannot be told', 'unknown'],
  ])('the re-check stops when, after the plan, an entry %s', async (_, verdict) => {
    const world = await twoSubnets();
    const session = await world.open({ policy: world.policy('name: nothing') });
    const plan = await scanAndPlan(session);
    world.policy(`subnet: ${NAME}`);
    if (verdict === 'unknown') world.aws.forbid('DescribeSubnets');
    const { results } = await session.apply(plan, { approval: {} });
    expect(results.find(({ id }) => id === world.here)).toMatchObject({ outcome: 'skipped', verdict });
    expect([world.aws.has(world.here), world.aws.has(world.there)]).toEqual([true, verdict === 'unknown']);
  });

  test('files and snapshots give the verdicts of a live scan', async () => {
    const world = await twoSubnets();
    const policy = ['--policy', world.policy(`subnet: ${NAME}`)];
    const orphansIn = async (from: string[]) =>
      idsWith('orphan', (await world.json(['scan', ...from, ...policy])).document);
    expect([await orphansIn(world.files(true)), await orphansIn(world.files(false))]).toEqual([[world.there], []]);
    await world.run(['snapshot', world.path('snapshot.json'), ...policy]);
    expect(await orphansIn(['--from', world.path('snapshot.json')])).toEqual([world.there]);
  });
});
