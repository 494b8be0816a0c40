import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { Location } from 'vscode-languageserver-protocol';
import { parse } from 'yaml';
import { addLeakedNic, addMachine, azureId, startSandbox, type Sandbox } from '../../src/sandbox/index.ts';
import { isolatedEnv, scratchFolder } from '../support/session.ts';
import { startClient, type Client } from './client.ts';
import { nodePoolWith } from './samples.ts';

const LEAKED = 'aks-general-leak1';
const LIVE = 'aks-general-aaaaa';
const CONNECT = 'flotsam.server.connect';
const tabsOf = (locations: Location[]) => locations.map(({ uri }) => /^flotsam:\/(.*)\.yaml\?/.exec(uri)?.[1]);

let sandbox: Sandbox;
let client: Client;

beforeAll(async () => {
  sandbox = await startSandbox({ throttle: false });
  addMachine(sandbox, 'general-aaaaa');
  addLeakedNic(sandbox, 'general-leak1', { addresses: 30 });
  addLeakedNic(sandbox, 'general-evil1', { tags: { 'karpenter.azure.com_cluster': '[x](command:y)\nkind: <img>' } });
  const { directory } = sandbox;
  const env = { ...sandbox.env, HOME: directory, XDG_CONFIG_HOME: directory, FLOTSAM_STATE_DIR: directory };
  client = await startClient({ env, folder: directory });
  expect(sandbox.cluster.traffic.requests()).toEqual([]);
  expect(await client.run(CONNECT)).toContain('1 orphan');
});
afterAll(async () => {
  await client.close();
  const writes = sandbox.azure.traffic.writes();
  await sandbox.close();
  expect([...client.logged, ...writes]).toEqual([]);
});

async function openResource(query: string) {
  const [symbol] = await client.symbols(query);
  return client.openResource(symbol!.location);
}

describe('hover', () => {
  const id = azureId('nic', LEAKED);
  it.each([
    ['markdown', `Größe 😀 (see \`${LEAKED}\`), or ask.`, LEAKED],
    ['markdown', `😀 We leaked ${LEAKED}.`, LEAKED],
    ['shellscript', `az network nic delete --name=${LEAKED};`, LEAKED],
    ['json', `{"😀":"${id.toUpperCase()}"}`, id.toUpperCase()],
    ['yaml', `child: ${id}/ipConfigurations/primary`, id],
    ['log', `{"NodeClaim":{"name":"general-leak1"}}`, 'general-leak1'],
  ])('gives the verdict in %s: %s', async (language, text, word) => {
    const document = client.open(`${language}-${text.length}`, text, language);
    const hover = await document.hover(word);
    expect(hover?.contents.value).toContain(`**orphan**: NIC ${LEAKED}`);
    expect(hover?.contents.value).toContain('30 addresses');
    expect(document.text(hover?.range)).toBe(word);
  });

  it.each([`${LEAKED}2`, `x-${LEAKED}`, `${LEAKED}.example.com`, azureId('nic', LEAKED, { resourceGroup: 'other' })])(
    'says nothing about %s',
    async (text) => expect(await client.open(`like-${text.length}`, text).hover(LEAKED)).toBeNull(),
  );

  it('shows everything that shares a name', async () => {
    const value = (await client.open('shared', LIVE).hover(LIVE))?.contents.value;
    expect(value?.match(/(?<=\*\*in-use\*\*: )(NIC|VM|node lease)/g)?.sort()).toEqual(['NIC', 'VM', 'node lease']);
  });
});

it('keeps a tag as text, in a hover and in a document', async () => {
  const value = (await client.open('evil', 'aks-general-evil1').hover('evil1'))?.contents.value;
  expect(value).toContain(String.raw`\[x\](command\:y) kind: \<img\>`);
  expect(parse((await openResource('evil1')).text())).not.toHaveProperty('kind', expect.stringContaining('img'));
});

it('searches resources by name, type and verdict', async () => {
  expect(await client.symbols('orphan nic')).toMatchObject([
    { name: LEAKED, containerName: expect.stringMatching(/^orphan NIC in /) },
  ]);
  expect((await client.symbols('GENERAL'))[0]?.name).toBe(LEAKED);
  expect(await client.symbols('nothing-like-it')).toEqual([]);
});

describe('a resource’s document', () => {
  it('is its full state under its verdict', async () => {
    const document = await openResource(LEAKED);
    expect(parse(document.text())).toMatchObject({ name: LEAKED, etag: expect.any(String) });
    expect(document.text()).toContain('#   NodeClaim general-leak1 (does not exist)');
    expect(await document.squiggles()).toEqual([['orphan', 'orphan']]);
  });

  it('has lenses that explain and dry-run, and leave deleting to a terminal', async () => {
    const shown: Record<string, string | undefined> = {};
    for (const { command } of await (await openResource(LEAKED)).lenses()) {
      shown[command!.title] = await client.run(command!.command, ...command!.arguments!);
    }
    expect(shown).toEqual({
      Explain: expect.stringMatching(/orphan[^]*\nGrace: /),
      'Dry Run': expect.stringContaining('would-delete'),
      'Delete…': expect.stringMatching(/\nflotsam delete \S+leak1 --context /),
      Timeline: expect.stringMatching(/general-leak1\n.* nic: /),
    });
  });

  it('offers no delete for what is in use', async () => {
    const lenses = await (await openResource(`${LIVE} vm`)).lenses();
    expect(lenses.map(({ command }) => command?.title)).toEqual(['Explain', 'Dry Run', 'Timeline']);
  });

  it('leads up and down the ownership chain', async () => {
    const nic = await openResource(`${LIVE} nic`);
    expect(tabsOf(await nic.definition(`virtualMachines/${LIVE}`))).toEqual([`azure-vms/${LIVE}`]);
    const [claimAt] = await nic.definition('NodeClaim general-aaaaa');
    const claim = await client.openResource(claimAt!);
    expect(parse(claim.text()).kind).toBe('NodeClaim');
    expect(tabsOf(await claim.definition('apiVersion'))).toEqual(['nodepools/general']);
    expect(tabsOf(await claim.references('apiVersion'))).toEqual(
      expect.arrayContaining(['nodepools/general', `nodes/${LIVE}`, `azure-vms/${LIVE}`, `azure-nics/${LIVE}`]),
    );
    expect(tabsOf(await claim.references('apiVersion'))).not.toContain(`azure-nics/${LEAKED}`);
  });

  it('says so when the resource has gone since the scan', async () => {
    const { id, name } = addLeakedNic(sandbox, 'general-brief');
    await client.run('flotsam.server.scan');
    sandbox.azure.remove(id);
    expect((await openResource(name)).text()).toContain('# It no longer exists.');
    await client.run('flotsam.server.scan');
  });
});

describe('the policy file', () => {
  it('counts what each entry protects, as it is typed', async () => {
    const document = client.open('.flotsam.yaml', '# 😀\nprotect:\n  - name: "*-leak1"\n  - kind: azure-disk\n');
    const counts = async () =>
      (await document.lenses()).map(({ range, command }) => `${range.start.line} ${command?.title}`);
    expect(await counts()).toEqual(['2 Protects 1 resource: 1 NIC', '3 Protects nothing in the last scan']);
    document.replace('azure-disk', 'azure-nic');
    expect((await counts())[1]).toMatch(/^3 Protects 3 resources/);
    document.replace('azure-nic', 'azure-nix');
    expect(await document.squiggles()).toEqual([['policy-invalid', 'azure-nix']]);
  });

  it('marks a misspelt key once, and offers the right one', async () => {
    const document = client.open('../.flotsam.yaml', 'protect:\n  - nmae: a # ours\n');
    expect(await document.squiggles()).toEqual([['policy-invalid', 'nmae']]);
    document.apply((await document.fixes())[0]);
    expect(document.text()).toBe('protect:\n  - name: a # ours\n');
  });

  it('is in force as .flotsam.yml too, and says which entries have expired', async () => {
    const text = 'protect:\n  - name: "*-leak1"\n  - name: "*-leak1"\n    until: 2001-01-01\n';
    const document = client.open('.flotsam.yml', text);
    expect(await document.squiggles()).toEqual([]);
    expect((await document.lenses()).map(({ command }) => command?.title)).toEqual([
      'Protects 1 resource: 1 NIC',
      'Expired: it protects nothing',
    ]);
  });

  it.each(['team/.flotsam.yaml', 'flotsam.yaml', '.flotsam.yaml.txt', 'docs/flotsam/policy.yaml', 'untitled:1'])(
    'is marked as not in force at %s, and is never said to protect',
    async (name) => {
      const document = client.open(name, '# Ours\nprotect:\n  - name: "*-leak1"\n');
      expect(await document.squiggles()).toEqual([['policy-not-in-force', 'protect:']]);
      expect((await document.lenses()).map(({ command }) => command?.title)).toEqual([
        'Not in force: it protects nothing',
      ]);
      document.replace('name', 'nmae');
      expect(JSON.stringify(await document.diagnostics())).not.toContain('Nothing is deleted');
    },
  );

  it("is not seen in a runbook, or in another tool's file", async () => {
    expect(await client.open('runbook.md', 'protect:\n  - name: a\n', 'markdown').squiggles()).toEqual([]);
    expect(await client.open('tool.yaml', 'protect: true\nname: a\n').squiggles()).toEqual([]);
  });

  it('is in force wherever the setting or the connection names it', async () => {
    const policy = join(scratchFolder(), 'ours.yaml');
    const text = 'protect:\n  - name: "*-leak1"\n  - name: nothing-here\n';
    writeFileSync(policy, text);
    const uri = pathToFileURL(policy).href;
    expect(await (await anotherClient({ policyPlaces: { policy } })).open(uri, text).squiggles()).toEqual([]);

    const other = await anotherClient({});
    expect(await other.run(CONNECT, { policy })).toContain('(name: nothing-here) matches nothing');
    const document = other.open(uri, text);
    expect(await document.squiggles()).toEqual([]);
    expect((await document.lenses())[0]?.command?.title).toBe('Protects 1 resource: 1 NIC');
  });

  it('completes keys, kinds and what the scan holds', async () => {
    const document = client.open('b/.flotsam.yaml', 'pro\nprotect:\n  - na\n  - kind: azure-v\n    name: leak\n');
    const labels = async (part: string) => (await document.completionAfter(part)).map(({ label }) => label);
    expect(await labels('pro')).toEqual(['version', 'protect', 'prices']);
    expect(await labels('- na')).toContain('namespace');
    expect(await labels('azure-v')).toEqual(['azure-vm']);
    expect(await labels('name: leak')).toEqual([LEAKED]);
    expect(await client.open('other.yaml', 'pro').completionAfter('pro')).toEqual([]);
  });
});

async function anotherClient(initializationOptions: object) {
  const other = await startClient({ env: isolatedEnv(sandbox.env), folder: scratchFolder(), initializationOptions });
  onTestFinished(() => other.close());
  return other;
}

it('opens the snapshot that the editor is configured with, and offers no write on it', async () => {
  const other = await anotherClient({ connect: { from: ['test/fixtures/formats/snapshot-v1.json'] } });
  await vi.waitFor(() => expect(other.messages[0]).toContain('2 orphan'), { timeout: 60_000 });
  const [symbol] = await other.symbols(LEAKED);
  const lenses = await (await other.openResource(symbol!.location)).lenses();
  expect(lenses.map(({ command }) => command?.title)).toEqual(['Explain', 'Timeline']);
});

it('gives an untrusted workspace the file features, and no connection', async () => {
  const other = await anotherClient({ isTrusted: false });
  const before = sandbox.cluster.traffic.requests().length;
  expect(await other.run(CONNECT)).toContain('untrusted workspace');
  expect(await other.open('pool.yaml', nodePoolWith()).squiggles()).toEqual([['unbounded-drain', '168h']]);
  expect(sandbox.cluster.traffic.requests()).toHaveLength(before);
});
