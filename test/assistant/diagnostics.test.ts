import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { isUnwanted, VERDICTS } from '../../src/engine/model/verdict.ts';
import { hours, lease, machine, negGroup, nodeClaim } from '../../src/sandbox/index.ts';
import { logLine } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { json, kubeYaml, list } from '../offline/support.ts';
import { startClient, type Client } from './client.ts';
import { deploymentWith, nodePoolWith, serviceWith } from './samples.ts';

const NEG = 'neg-annotation-invalid';
const OLD_IMAGE = 'public.ecr.aws/karpenter/controller:1.0.8';
const live = machine('general-aaaaa');
const folder = mkdtempSync(join(tmpdir(), 'flotsam-test-'));
let client: Client;
let opened = 0;
const open = (text: string, languageId?: string) => client.open(`file-${opened++}`, text, languageId);

beforeAll(async () => {
  client = await startClient({ folder, env: { HOME: folder, XDG_CONFIG_HOME: folder, FLOTSAM_STATE_DIR: folder } });
});
afterAll(async () => {
  await client.close();
  rmSync(folder, { recursive: true });
  expect(client.logged).toEqual([]);
});

describe('a NEG annotation', () => {
  it.each([
    ['single quotes', `'{"x":"é😀", "exposed_ports": {"8080": {}}}'`, '"8080"'],
    ['double quotes', String.raw`"{\"x\":\"é😀\", \"exposed_ports\": {\"8080\": {}}}"`, String.raw`\"8080\"`],
    ['a block', '|\n      {"x": "8080 😀",\n       "exposed_ports": {"8080": {}}}', '"8080"'],
  ])('that names the targetPort in %s is marked there and fixed', async (_, annotation, marked) => {
    const document = open(serviceWith(annotation).replaceAll('\n', '\r\n'));
    expect(await document.squiggles()).toEqual([[NEG, marked]]);
    const [fix] = await document.fixes();
    expect(fix).toMatchObject({ title: "Expose the Service's port 80 instead of 8080", isPreferred: false });
    document.apply(fix);
    expect(await document.squiggles()).toEqual([]);
    expect(JSON.parse(parse(document.text()).metadata.annotations['cloud.google.com/neg']).exposed_ports).toEqual({
      80: {},
    });
  });

  it('is placed in UTF-16 code units', async () => {
    const [diagnostic] = await open(serviceWith(`'{"é😀":1,"exposed_ports":{"81":{}}}'`)).diagnostics();
    expect(diagnostic?.range).toEqual({ start: { line: 6, character: 53 }, end: { line: 6, character: 57 } });
  });

  it('that is only misspelt gets the one preferred fix', async () => {
    const document = open(serviceWith(`'{ingress: "true",}'`));
    const [fix] = await document.fixes();
    expect(fix).toMatchObject({ title: 'Change to {"ingress": true}', isPreferred: true });
    document.apply(fix);
    expect(document.text()).toBe(serviceWith(`'{"ingress": true}'`));
  });

  it('is fixed in JSON', async () => {
    const document = open(json(parse(serviceWith(`'{"exposed_ports":{"8080":{}}}'`))), 'json');
    document.apply((await document.fixes())[0]);
    expect(JSON.parse(document.text()).metadata.annotations['cloud.google.com/neg']).toBe(
      '{"exposed_ports":{"80":{}}}',
    );
  });

  it.each([
    [
      'either of two ports could be meant',
      serviceWith(`'{"exposed_ports":{"81":{}}}'`, '    - port: 80\n    - port: 443\n'),
    ],
    ['the only port is exposed already', serviceWith(`'{"exposed_ports":{"80":{},"81":{}}}'`)],
    ['a name clashes with ingress', serviceWith(`'{"ingress":true,"exposed_ports":{"80":{"name":"a"}}}'`)],
    ['it is cut short', serviceWith(`'{"ingress":'`)],
  ])('gets no fix when %s', async (_, text) => {
    const document = open(text);
    expect(await document.diagnostics()).toMatchObject([{ code: NEG }]);
    expect(await document.fixes()).toEqual([]);
  });
});

describe('a NodePool whose nodes expire', () => {
  it.each([
    ['YAML', nodePoolWith(), '168h'],
    ['YAML that relies on the default', nodePoolWith(''), 'spec'],
    ['JSON', json(parse(nodePoolWith())), '"168h"'],
    ['one line of JSON', JSON.stringify(parse(nodePoolWith())), '"168h"'],
    [
      'flow YAML',
      'apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: {template: {spec: {nodeClassRef: {name: a}, expireAfter: 1h}}}\n',
      '1h',
    ],
  ])('is given a grace period in %s', async (_, text, marked) => {
    const document = open(text);
    expect(await document.squiggles()).toEqual([['unbounded-drain', marked]]);
    document.apply((await document.fixes())[0]);
    expect(parse(document.text()).spec.template.spec).toEqual({
      ...parse(text).spec.template.spec,
      terminationGracePeriod: '24h',
    });
    expect(await document.squiggles()).toEqual([]);
  });
});

it.each([
  ['a Deployment', deploymentWith(`${OLD_IMAGE}@sha256:ab`), `${OLD_IMAGE}@sha256:ab`],
  ['a dumped Deployment, once', `${deploymentWith(OLD_IMAGE)}status: {readyReplicas: 1}\n`, OLD_IMAGE],
  [
    'Helm values',
    'controller:\n  image:\n    repository: public.ecr.aws/karpenter/controller\n    tag: 0.37.0\n',
    '0.37.0',
  ],
  ['a kustomization', 'images:\n- name: public.ecr.aws/karpenter/controller\n  newTag: v0.36.2\n', 'v0.36.2'],
])('marks an old Karpenter image in %s', async (_, text, marked) => {
  expect(await open(text).squiggles()).toEqual([['vulnerable-version', marked]]);
});

it.each([
  ['a valid annotation', serviceWith(`'{"exposed_ports":{"80":{}}}'`)],
  ['a patch without ports', serviceWith(`'{"exposed_ports":{"80":{}}}'`, '')],
  ['a placeholder', serviceWith(`'{"exposed_ports":{"\${PORT}":{}}}'`)],
  ['a Helm template', serviceWith(`'{"exposed_ports":{"{{ .Values.port }}":{}}}'`)],
  ['a Helm template that may add the setting', nodePoolWith('{{- with .Values.spec }}\n{{ toYaml . }}\n{{- end }}\n')],
  ['a Helm template with a user id', nodePoolWith('      uid: 1000\n{{ toYaml .Values.spec }}\n')],
  ['a bounded drain', nodePoolWith('      terminationGracePeriod: 1h\n')],
  ['nodes that never expire', nodePoolWith('      expireAfter: Never\n')],
  ['a v1beta1 NodePool', nodePoolWith().replace('/v1', '/v1beta1')],
  ['a fixed release', deploymentWith('public.ecr.aws/karpenter/controller:1.1.0')],
  ['another controller', deploymentWith('example.com/not-karpenter/controller:0.1.0')],
  ['a NodeClaim that was never applied', 'apiVersion: karpenter.sh/v1\nkind: NodeClaim\nmetadata:\n  name: a\n'],
  ['an unrelated file', 'services:\n  web: [\n'],
  ['a healthy dump', kubeYaml(list([live.claim, live.node, live.lease]))],
])('is silent about %s', async (_, text) => {
  expect(await open(text).squiggles()).toEqual([]);
});

it('is silent about a manifest that a runbook quotes', async () => {
  expect(await open(`\`\`\`yaml\n${nodePoolWith()}\`\`\`\n`, 'markdown').squiggles()).toEqual([]);
});

it('keeps marking one document while another is half typed', async () => {
  const document = open(`${nodePoolWith()}---\n${serviceWith(`'{}'`)}`);
  document.replace('name: web', 'name: [web');
  expect(await document.squiggles()).toEqual([['unbounded-drain', '168h']]);
});

describe('a dump', () => {
  const stuck = nodeClaim('general-bbbbb', {
    providerID: 'azure:///x',
    stage: 'registered',
    ageMs: hours(3),
    annotations: { note: '😀' },
  });
  const dump = list([live.node, live.claim, live.lease, stuck, lease('gone')]);

  it.each([
    ['YAML', kubeYaml(dump), (text: string) => text],
    ['JSON on one line', JSON.stringify(dump), (text: string) => `"${text}"`],
  ])('in %s shows findings and verdicts at the field that shows them', async (_, text, quoted) => {
    expect(await open(text).squiggles()).toEqual([
      ['claim-without-node', quoted('azure:///x')],
      ['orphan', quoted('gone')],
    ]);
  });

  it('from GKE shows a svcneg that lacks its finalizer', async () => {
    const { record } = negGroup('uid', { namespace: 'shop', service: 'web', finalizers: [] });
    const codes = (await open(kubeYaml(list([record]))).diagnostics()).map(({ code }) => code);
    expect(codes).toEqual(['dump-incomplete', 'neg-missing-finalizer']);
  });

  it('concludes nothing from a kind that it lacks, and says so', async () => {
    expect(await open(kubeYaml(list([live.claim, live.lease, lease('gone')]))).squiggles()).toEqual([
      ['dump-incomplete', 'gone'],
      ['dump-incomplete', 'general-aaaaa'],
    ]);
  });

  it('calls nothing an orphan that the policy protects, or might', async () => {
    const policy = join(folder, '.flotsam.yaml');
    onTestFinished(() => writeFileSync(policy, 'protect: []'));
    for (const text of ['protect:\n  - name: gone\n', 'protcet: []\n', '']) {
      writeFileSync(policy, text);
      const codes = (await open(kubeYaml(dump)).diagnostics()).map(({ code }) => code);
      expect(codes).toEqual([...(text.includes('gone') ? [] : ['dump-incomplete']), 'claim-without-node']);
    }
  });
});

it('shows both races in a log, each with its other half', async () => {
  const lines = [
    logLine(9000, 'launched nodeclaim', 'healthy', { 'provider-id': 'aws:///z/i-0' }),
    logLine(8000, 'deleted nodeclaim', 'raced', { 'provider-id': '' }),
    logLine(7000, 'launched nodeclaim', 'raced', { 'provider-id': 'aws:///z/i-1' }),
    logLine(6000, 'initialized nodeclaim', 'early'),
    logLine(5000, 'registered nodeclaim', 'early'),
    logLine(4000, 'deleted nodeclaim', 'healthy', { 'provider-id': 'aws:///z/i-0' }),
  ];
  const document = open(lines.map((line) => `[pod/größe-😀] ${line}\r\n`).join(''), 'log');
  const shown = (await document.diagnostics()).map(({ code, range, relatedInformation = [] }) => [
    code,
    ...[range, ...relatedInformation.map(({ location }) => location.range)].map(
      (at) => `${at.start.line} ${document.text(at)}`,
    ),
  ]);
  expect(shown).toEqual([
    ['launch-terminate-race', '1 deleted nodeclaim', '2 launched nodeclaim'],
    ['initialized-before-registered', '3 initialized nodeclaim', '4 registered nodeclaim'],
  ]);
});

it('links each code to a heading of the manual', async () => {
  const texts = [
    serviceWith(`'{'`),
    nodePoolWith(),
    deploymentWith(OLD_IMAGE),
    kubeYaml(list([machine('a-b').node, lease('gone')])),
  ];
  const policies = [client.open('a/.flotsam.yaml', 'x: 1'), client.open('b/.flotsam.yaml', 'protect: []')];
  for (const document of [...texts.map((text) => open(text)), ...policies]) {
    const [diagnostic] = await document.diagnostics();
    const link = new URL(diagnostic?.codeDescription?.href ?? '');
    expect(existsSync(link)).toBe(true);
    expect(readFileSync(link, 'utf8')).toMatch(new RegExp(`^#+ \`?${link.hash.slice(1)}\`?$`, 'im'));
  }
});

it('has a heading in the manual for every code that a mark can have', () => {
  const headingsOf = (page: string) => readFileSync(`docs/${page}`, 'utf8').match(/(?<=^#+ ).*/gm);
  const checks = ['src/lifecycle/checks', 'src/providers/gcp/neg/findings'].flatMap((folder) => readdirSync(folder));
  const findings = checks.map((name) => name.replace('.ts', '')).filter((name) => name.includes('-'));
  expect(findings).toContain('deletion-overdue');
  expect(headingsOf('findings.md')).toEqual(expect.arrayContaining(findings));
  const verdicts = VERDICTS.filter((verdict) => isUnwanted({ verdict }));
  expect(headingsOf('assistant.md')).toEqual(
    expect.arrayContaining([...verdicts, 'dump-unreadable', 'dump-incomplete']),
  );
});
