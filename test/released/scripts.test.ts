// A script written for the first release, run on the demo under that release's roles.
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { isReleasedKind } from '../../src/engine/sweep/released-kinds.ts';
import { startDemo, startSandbox } from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';

/** What the roles in `deploy` have gained since. */
function gained(file: string, permissionsIn: (text: string) => string[]) {
  const [now = [], then = []] = ['../../deploy/', '../fixtures/roles-d3f1360/'].map((folder) =>
    permissionsIn(readFileSync(new URL(folder + file, import.meta.url), 'utf8')),
  );
  return [...new Set(now)].filter((permission) => !then.includes(permission));
}

const matching = (pattern: RegExp) => (text: string) => [...text.matchAll(pattern)].map(([match]) => match);
const kubernetesRights = (text: string): string[] =>
  parseAllDocuments(text)
    .flatMap((role) => role.toJS().rules ?? [])
    .flatMap(({ resources, verbs }) => resources.flatMap((resource) => verbs.map((verb) => `${verb} ${resource}`)));

async function demoOf(context: string, roles: 'first' | 'current') {
  const demo = await startDemo({ throttle: false });
  onTestFinished(() => demo.close());
  if (roles === 'first') {
    for (const action of gained('azure/sweeper-role.json', matching(/Microsoft\.[\w/]+/g))) demo.azure.forbid(action);
    for (const permission of gained('gcp/sweeper.yaml', matching(/compute\.\w+\.\w+/g))) demo.gcp.forbid(permission);
    for (const action of gained('aws/sweeper-policy.json', matching(/(?<="(ec2|elasticloadbalancing):)[A-Z]\w+(?=")/g)))
      demo.aws.forbid(action);
    for (const [verb, resource] of gained('kubernetes/roles.yaml', kubernetesRights).map((right) => right.split(' ')))
      if (resource !== '*') demo.clusters[context]!.forbid(resource!, [verb as 'get']);
  }
  const { json } = commandLine(demo.env);
  return (...words: string[]) => json([...words, '--context', context]);
}

const CONTEXTS = ['demo-aks', 'demo-eks', 'demo-gke'];
const laterKinds = (results: { kind: string; outcome: string }[]) =>
  results.filter(({ kind, outcome }) => outcome !== 'skipped' && !isReleasedKind(kind));

test.each(CONTEXTS)('under the first roles, a script exits as it did in %s', async (context) => {
  const run = await demoOf(context, 'first');
  const scan = await run('scan');
  const codes = [scan.code];
  for (const words of [['doctor'], ['diagnose'], ['scan', '--check'], ['sweep', '--dry-run']])
    codes.push((await run(...words)).code);
  const sweep = await run('sweep', '--yes', '--max-machines', '100');
  codes.push(sweep.code, (await run('scan', '--check')).code);

  // As the first release's own command line exits on this demo.
  expect(codes).toEqual([0, 0, 0, 3, 0, 0, 0]);
  expect(laterKinds(sweep.document.results)).toEqual([]);
  const later = scan.document.kinds.map(({ name }) => name).filter((name) => !isReleasedKind(name));
  expect(later).not.toEqual([]);
  for (const kind of later) {
    expect(scan.document.coverage.notExamined, kind).toContainEqual(
      expect.objectContaining({ kinds: expect.arrayContaining([kind]), fix: expect.any(String) }),
    );
    expect((await run('scan', '--kind', kind)).code, kind).toBe(1);
  }
});

test.each(CONTEXTS.slice(1))(
  'under the current roles too, only --all-kinds sweeps a later kind in %s',
  async (context) => {
    const run = await demoOf(context, 'current');
    const scripted = await run('sweep', '--yes', '--grace', '0s');
    expect([scripted.code, laterKinds(scripted.document.results)]).toEqual([0, []]);
    const widened = await run('sweep', '--yes', '--grace', '0s', '--all-kinds');
    expect([widened.code, [...new Set(laterKinds(widened.document.results).map(({ outcome }) => outcome))]]).toEqual([
      0,
      ['deleted'],
    ]);
  },
);

test('nor does a network that reaches EC2 alone change an exit code', async () => {
  const demo = await startDemo({ throttle: false });
  onTestFinished(() => demo.close());
  const gone = await startSandbox();
  await gone.close();
  const closed = gone.env.AWS_ENDPOINT_URL;
  const { json } = commandLine({
    ...demo.env,
    AWS_ENDPOINT_URL_ELASTIC_LOAD_BALANCING: closed,
    AWS_ENDPOINT_URL_ELASTIC_LOAD_BALANCING_V2: closed,
  });
  const { code, document } = await json(['scan', '--check', '--context', 'demo-eks']);
  expect([code, document.coverage.examined]).toEqual([3, ['aws-eni', 'aws-instance', 'aws-volume', 'node-lease']]);
  expect((await json(['scan', '--kind', 'aws-load-balancer', '--context', 'demo-eks'])).code).toBe(1);
});
