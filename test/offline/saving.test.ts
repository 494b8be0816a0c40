import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { sentenceOf } from '../../src/common/next-step.ts';
import { MAX_FILE_BYTES } from '../../src/files/dumps/limits.ts';
import { lease, machine } from '../../src/sandbox/index.ts';
import {
  ASKED,
  folderOf,
  json,
  kubeYaml,
  list,
  PASTINGS,
  refusalOf,
  scanFiles,
  scanPaths,
  verdicts,
} from './support.ts';

const machines = [machine('general-aaaaa'), machine('general-bbbbb')];
const nodes = machines.map(({ node }) => node);
const leases = [...machines.map((each) => each.lease), lease('gone', { annotations: { note: 'größe 😀' } })];
const CLEAN = {
  'node-lease gone': 'orphan',
  'node-lease aks-general-aaaaa': 'in-use',
  'node-lease aks-general-bbbbb': 'in-use',
};

const SAVINGS: Record<string, (text: string) => string | Buffer> = {
  ...PASTINGS,
  'by Windows PowerShell': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'as UTF-16 without a BOM': (text) => Buffer.from(text, 'utf16le'),
  'as big-endian UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  gzipped: (text) => gzipSync(text),
  'as gzipped UTF-16': (text) => gzipSync(Buffer.from(`\uFEFF${text}`, 'utf16le')),
};

describe.each([
  ['YAML', kubeYaml],
  ['JSON', json],
])('%s', (_, write) => {
  it.each(Object.entries(SAVINGS))('gives the clean result when saved %s', async (_name, save) => {
    expect(verdicts(await scanFiles({ dump: save(write(list([...nodes, ...leases]))) }))).toEqual(CLEAN);
  });

  it.each([
    ['appended', ''],
    ['appended with their BOMs', '\uFEFF'],
    ['as several documents', '---\n'],
    ['between the commands', `$ ${ASKED}\n`],
    ['in two fences', '```\nAnd the leases:\n```\n'],
  ])('reads two lists %s', async (_name, between) => {
    expect(verdicts(await scanFiles({ dump: write(list(nodes)) + between + write(list(leases)) }))).toEqual(CLEAN);
  });

  it('reads objects that follow one another, an array, and an array of lists', async () => {
    const all = [...nodes, ...leases];
    for (const dump of [all.map(write).join(''), write(all), write([list(nodes), list(leases)])]) {
      expect(verdicts(await scanFiles({ dump }))).toEqual(CLEAN);
    }
  });

  it('never takes a list that was cut at any line for a shorter one', async () => {
    const lines = write(list([...leases, ...nodes])).split('\n');
    const last = lines.findLastIndex((line) => line.includes('List'));
    for (let kept = 3; kept < last; kept += 7) {
      expect(await refusalOf(scanFiles({ dump: `${lines.slice(0, kept).join('\n')}\n` }))).toMatch(/dump, line \d+: /);
    }
  });

  it('never takes the end of a list for all of it', async () => {
    const lines = write(list([...nodes, ...leases])).split('\n');
    for (let lost = 2; lost < lines.length - 30; lost += 5) {
      expect(await refusalOf(scanFiles({ dump: lines.slice(lost).join('\n') }))).toMatch(/dump, line \d+: /);
    }
  });

  it('names the line where text was pasted into the data', async () => {
    const lines = write(list([...nodes, ...leases])).split('\n');
    const dump = lines.toSpliced(20, 0, '[snip]').join('\n');
    expect(await refusalOf(scanFiles({ dump }))).toContain('dump, line 21: ');
  });
});

it('follows YAML aliases and merges from one item to another', async () => {
  const dump = `kind: List
apiVersion: v1
items:
  - &first
    apiVersion: coordination.k8s.io/v1
    kind: Lease
    metadata: {name: one, namespace: kube-node-lease}
  - <<: *first
    metadata: {name: two, namespace: kube-node-lease}
`;
  expect((await scanFiles({ dump })).resources.map(({ name }) => name)).toEqual(['one', 'two']);
});

it('reads a YAML list of flow mappings', async () => {
  const dump = [...nodes, ...leases].map((each) => `- ${JSON.stringify(each).replace(/"(\w+)":/g, '$1: ')}\n`).join('');
  expect(verdicts(await scanFiles({ dump }))).toEqual(CLEAN);
});

const stored = (name: string) => readFileSync(`test/fixtures/formats/${name}`, 'utf8');
const aliasBomb = `kind: Node\nl0: &l0 [a, a, a, a, a, a, a, a, a]\n${[1, 2, 3, 4, 5, 6, 7, 8, 9]
  .map(
    (level) =>
      `l${level}: &l${level} [${Array(9)
        .fill(`*l${level - 1}`)
        .join(', ')}]\n`,
  )
  .join('')}`;

it.each<[string, string | Buffer, RegExp]>([
  [
    'describe text',
    'Name:         n1\nLabels:       a=b\nAnnotations:  x:\n    {"a":\nCapacity:\n  cpu:  2\n',
    /kubectl describe.*kubectl get .* -o yaml/,
  ],
  ['a kubectl table', '$ kubectl get nodes\nNAME   STATUS   AGE\nn1     Ready    2d\n', /table from kubectl.*-o yaml/],
  ['an az table', 'Location    Name\n----------  ------\nwesteurope  nic\n', /table from az.*-o json/],
  [
    'a gcloud table',
    'NAME  LOCATION       ENDPOINT_TYPE   SIZE\nneg   us-central1-a  GCE_VM_IP_PORT  0\n',
    /--format=json/,
  ],
  ['an aws table', '---------------------\n|  DescribeVolumes  |\n', /--output json/],
  ['an empty file', '\n', /dump is empty/],
  ['an error', 'Error from server (Forbidden): nodes is forbidden\n', /error instead of data: .*Forbidden/],
  ['other kinds', kubeYaml(list([{ apiVersion: 'v1', kind: 'Secret' }])), /nothing that Flotsam reads, only Secret/],
  ['a plan', stored('plan-v1.json'), /dump is a plan, not the state of a cluster\. Connect/],
  ['a journal', stored('journal-v1.jsonl'), /is the journal of a sweep.*history/],
  ['a journal that was cut', stored('journal-v1.jsonl').slice(0, -40), /is the journal of a sweep/],
  ['a report', json({ version: 1, complete: true, resources: [] }), /is a report.*snapshot/],
  ['a policy', stored('policy-v1.yaml'), /holds nothing that Flotsam reads\. Give/],
  ['an empty list of Nodes', json({ apiVersion: 'v1', kind: 'NodeList', items: [] }), /only an empty list/],
  ['an empty list of volumes', json({ Volumes: [] }), /only an empty list/],
  ['bare ids', json([{ id: machines[0]!.vm.id }]), /object of an unexpected shape/],
  ['YAML that ends in a word', 'kind: Node\nmetadata:\n  name: a\n  ui', /line 4: .*cut short/],
  ['a missing comma', '{\n "kind": "Node"\n "a": 1\n}\n', /line 3: a comma is missing/],
  ['bad indentation', 'kind: Node\nmetadata:\n    name: a\n  uid: b\n', /line 4: bad indentation/],
  ['a cut gzip', gzipSync(json(list(nodes))).subarray(0, 80), /damaged gzip/],
  ['a zip', Buffer.from('PK\x03\x04\0\0'), /is an archive/],
  ['two encodings', Buffer.concat([Buffer.from('[]\n'), Buffer.from('[]\n', 'utf16le')]), /mixes two encodings/],
  ['deep JSON', '['.repeat(100_000), /deeper than 100 levels/],
  ['deep YAML', `kind: ${'['.repeat(100_000)}`, /deeper than 100 levels/],
  ['an alias bomb', aliasBomb, /aliases stand for more than 100,000 values/],
  ['an alias of itself', 'kind: Node\nmetadata: &a\n  labels: *a\n', /line 3: its YAML aliases/],
])('refuses %s with the cause', async (_, dump, message) => {
  expect(await refusalOf(scanFiles({ dump }))).toMatch(message);
});

it('refuses a file that is too large, or missing', async () => {
  const folder = folderOf({ 'huge.json': '' });
  truncateSync(join(folder, 'huge.json'), MAX_FILE_BYTES + 1);
  expect(await refusalOf(scanPaths([folder]))).toMatch(/huge\.json holds more than 256 MB/);
  expect(await refusalOf(scanPaths([join(folder, 'no.yaml')]))).toMatch(/no\.yaml: no such file/);
});

it('reads a folder, and says what in it was left out', async () => {
  const report = await scanPaths([
    folderOf({
      'nodes.yaml': kubeYaml(list(nodes)),
      'more/leases.json.gz': gzipSync(json(list(leases))),
      'describe.txt': 'Name:         n1\n',
      'plan.json': stored('plan-v1.json'),
      'screen.png': Buffer.from([0x89, 0, 1]),
      '._nodes.yaml': Buffer.from([0, 5, 0x16]),
    }),
  ]);
  expect(verdicts(report)).toEqual(CLEAN);
  expect(report.notices.filter((notice) => sentenceOf(notice).startsWith('Left out'))).toEqual([
    expect.stringContaining('describe.txt is the text of kubectl describe'),
    expect.stringContaining('plan.json is a plan'),
    expect.stringContaining('screen.png'),
  ]);
});

it('does not pass over a damaged dump in a folder', async () => {
  const folder = folderOf({ 'leases.yaml': kubeYaml(list(leases)), 'nodes.json': json(list(nodes)).slice(0, 900) });
  expect(await refusalOf(scanPaths([folder]))).toMatch(/nodes\.json, line \d+: .*cut short/);
});
