import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ago, hours, karpenterNic, lease, machine } from '../../src/sandbox/index.ts';
import { logLine, pod } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { folderOf, json, kubeYaml, list, PASTINGS, refusalOf, scanFiles } from '../offline/support.ts';
import { marksOf, squigglesOf } from './in-process.ts';

const [live, other] = [machine('general-aaaaa'), machine('general-bbbbb')];
const cluster = [live.node, other.node, live.claim, other.claim, live.lease];
const leaky = list([lease('gone'), ...cluster]);
const fixture = (name: string) => readFileSync(`test/fixtures/formats/${name}`, 'utf8');

describe.each([
  ['YAML', kubeYaml, 'gone'],
  ['JSON', json, '"gone"'],
])('a dump in %s', (_, write, name) => {
  it.each(Object.entries(PASTINGS))('keeps its mark, in its place, %s', async (_how, paste) => {
    const marks = await marksOf(paste(write(leaky)));
    expect(marks.map(({ code, on }) => [code, on.replace(/[“”]/g, '"')])).toEqual([['orphan', name]]);
  });

  it('is never silent, and makes no orphan, wherever its start or its end is lost', async () => {
    const text = write(leaky);
    for (let at = 400; at < text.length - 400; at += 397) {
      for (const part of [text.slice(0, at), text.slice(at)]) {
        const codes = (await marksOf(part)).map(({ code }) => code);
        expect([at, codes[0], codes.includes('orphan')]).toEqual([at, 'dump-unreadable', false]);
      }
    }
  });

  it('is marked with the line and the cause that refuse it as a file', async () => {
    const dump = write(leaky).split('\n').toSpliced(30, 0, '[snip]').join('\n');
    const [mark] = await marksOf(dump);
    const cause = /line 31: .*?\./.exec(await refusalOf(scanFiles({ dump })))?.[0];
    expect(mark).toMatchObject({ on: '[snip]', message: expect.stringContaining(cause ?? 'a cause') });
  });
});

it('makes no orphan of what a damaged document may have owned', async () => {
  const documents = [live.node, other.node, machine('general-ccccc').node, lease('aks-general-ccccc')].map(kubeYaml);
  const text = documents.join('---\n').replace('name: aks-general-ccccc', 'name: [aks-general-ccccc');
  expect((await marksOf(text)).map(({ code }) => code)).toEqual(['dump-unreadable']);
});

const MASKS = ['***', 'REDACTED', '<redacted>', '<node>', 'xxxxx', 'aks-general-XXXXX', 'aks-***'];

it.each(MASKS)('says so when a name was replaced with %s', async (mask) => {
  const text = kubeYaml(list([...cluster, lease(other.name)])).replace(` name: ${other.name}`, ` name: ${mask}`);
  expect(await marksOf(text)).toMatchObject([
    { code: 'dump-unreadable', on: mask, message: expect.stringContaining('whose name is redacted') },
    { code: 'dump-incomplete', message: expect.stringContaining(`lease ${other.name} cannot be fully judged`) },
    { code: 'dump-incomplete', message: expect.stringContaining('NodeClaims general-aaaaa and 1 more') },
  ]);
});

it.each([
  [
    'kubectl describe',
    'Name:         n1\nLabels:       karpenter.sh/nodepool=general\n',
    /kubectl describe[^]*-o yaml/,
  ],
  ['a table', '$ kubectl get nodeclaims\nNAME   TYPE\na      b\n', /table from kubectl/],
  ['a dump without its indentation', kubeYaml(leaky).replace(/^ +/gm, ''), /line \d+/],
  ['a dump with a time before each line', kubeYaml(leaky).replace(/^/gm, '[10:42] '), /holds no JSON or YAML/],
  ['a snapshot that lost a Node', fixture('snapshot-v1.json').replace(/.*"source":"nodes".*\n/, ''), /now holds 0/],
])('says that it cannot read %s', async (_, text, cause) => {
  expect(await marksOf(text)).toMatchObject([{ code: 'dump-unreadable', message: expect.stringMatching(cause) }]);
});

it.each([
  ['leases', [live.lease, lease('gone')], /^Node lease gone cannot[^]*kubectl get nodes -A/],
  ['claims', [live.claim, other.claim], /^NodeClaims general-aaaaa and 1 more[^]*kubectl get nodes -A/],
  ['Karpenter’s Nodes', [live.node, other.node], /^Nodes aks-general-aaaaa and 1 more[^]*get nodeclaims/],
])('says once what a dump of %s alone cannot show', async (_, objects, message) => {
  expect(await marksOf(kubeYaml(list(objects)))).toMatchObject([
    { code: 'dump-incomplete', severity: 'info', message: expect.stringMatching(message) },
  ]);
});

it('says so when an object has lost its first line', async () => {
  const text = kubeYaml(live.claim).replace(/^apiVersion.*\n/, '');
  expect(await marksOf(text)).toMatchObject([
    { code: 'dump-unreadable', message: expect.stringContaining('a NodeClaim without its apiVersion') },
  ]);
});

it('says that a NIC with no date cannot be judged', async () => {
  const undated = JSON.stringify([live.vm, live.nic, karpenterNic('aks-general-leak1')], (key, value) =>
    ['createdTime', 'systemData'].includes(key) ? undefined : value,
  );
  expect(await marksOf(json(list(cluster)) + undated)).toMatchObject([
    { code: 'dump-incomplete', on: '"aks-general-leak1"', message: expect.stringContaining('when it was created') },
  ]);
});

it('says that a broken policy hides its verdicts', async () => {
  const folder = folderOf({ '.flotsam.yaml': 'protcet: []\n' });
  expect(await marksOf(kubeYaml(leaky), {}, [folder])).toMatchObject([
    { code: 'dump-incomplete', on: 'gone', message: expect.stringContaining('broken at line 1') },
  ]);
});

it.each([
  ['a plan', fixture('plan-v1.json')],
  ['a journal', fixture('journal-v1.jsonl')],
  ['a dump of pods', kubeYaml(list([pod('karpenter-0', { node: 'a' })]))],
  ['a dump of another kind', kubeYaml({ ...live.claim, kind: 'EC2NodeClass' })],
  ['a generated manifest', kubeYaml({ ...live.claim, metadata: { name: 'a', creationTimestamp: null }, status: {} })],
  ['a half-typed manifest', 'apiVersion: karpenter.sh/v1\nkind: NodePool\nspec: [\n'],
  ['a log that quotes an object', `${logLine(1, 'failed', 'a', { error: JSON.stringify(live.claim) })}\n{"cut`],
  ['an audit log', JSON.stringify({ objectRef: { resource: 'pods' }, responseObject: live.claim }).slice(0, -9)],
])('has nothing to say about %s', async (_, text) => {
  expect(await marksOf(text)).toEqual([]);
});

it('reads what is pasted into a new tab, whatever language the editor takes it for', async () => {
  const text = `\`\`\`yaml\n${kubeYaml(leaky)}\`\`\`\n`;
  expect(await squigglesOf(text, { languageId: 'markdown' })).toEqual([['orphan', 'gone']]);
  expect(await squigglesOf(text, { languageId: 'markdown', path: '/runbook.md' })).toEqual([]);
});

it('reads a dump that was pasted below a log line', async () => {
  const line = logLine(9000, 'launched nodeclaim', 'healthy', { 'provider-id': 'aws:///z/i-0' });
  expect(await squigglesOf(`${line}\n${kubeYaml(leaky)}`)).toEqual([['orphan', 'gone']]);
});

it('marks a claim that has been deleting for 26 h, with no pods in the dump', async () => {
  const deletionTimestamp = ago(hours(26));
  const deleting = [live.claim, live.node].map((each) => ({
    ...each,
    metadata: { ...each.metadata, deletionTimestamp },
  }));
  expect(await marksOf(kubeYaml(list([...deleting, live.lease])))).toMatchObject([
    {
      code: 'deletion-overdue',
      on: expect.stringContaining(deletionTimestamp),
      message: expect.stringMatching(
        /^NodeClaim general-aaaaa has been deleting for 26 h\.\n.*without pods.*\nDiagnose/,
      ),
    },
  ]);
});

it('names the object, the cause and the next step of a verdict', async () => {
  const [mark] = await marksOf(kubeYaml(leaky));
  expect(mark?.message).toMatch(/^Node lease gone is an orphan\.\nIts Node is gone.*\nScan the cluster.*Delete it/);
});

it('says where a repair that a file cannot make is offered', async () => {
  const node = { ...live.node, metadata: { ...live.node.metadata, finalizers: [] } };
  const [mark] = await marksOf(kubeYaml(list([node, live.claim, live.lease])));
  expect(mark?.message).toMatch(
    /^Node aks-general-aaaaa .*\nSomething removed it.*\nRestore it\. Connect to the cluster/,
  );
});
