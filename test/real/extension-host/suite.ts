// Runs inside an extension host: code-server's in `npm run test:real`, and Electron's in `npm run test:electron`.
import { strict as assert } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { flotsam, reporting, watchServers } from './host.ts';

const { executeCommand } = vscode.commands;
const NIC = { ids: [process.env.SUITE_NIC] };
const WAIT_LIMIT_MS = 60_000;

const NEG_SERVICE = `apiVersion: v1
kind: Service
metadata:
  name: shop
  annotations:
    cloud.google.com/neg: '{"exposed_ports":{"8080":{}}}'
spec:
  ports:
    - port: 80
`;

async function until(what: string, check: () => unknown): Promise<void> {
  for (const deadline = Date.now() + WAIT_LIMIT_MS; !(await check()); await sleep(100)) {
    assert(Date.now() < deadline, `Gave up waiting until ${what}.`);
  }
}

const shownText = () => vscode.window.activeTextEditor?.document.getText() ?? '';
const servers = watchServers();

/** In order: each builds on the one before. */
const TESTS: Record<string, () => Promise<void>> = {
  async 'activation starts no server'() {
    await flotsam().activate();
    assert.equal(servers(), 0);
  },
  async 'every command of the manifest is registered'() {
    const registered = await vscode.commands.getCommands();
    const commands: { command: string }[] = flotsam().packageJSON.contributes.commands;
    assert.deepEqual(
      commands.filter(({ command }) => !registered.includes(command)),
      [],
    );
  },
  async 'a manifest with a NEG annotation starts the server and gets a diagnostic'() {
    const { uri } = await vscode.workspace.openTextDocument({ language: 'yaml', content: NEG_SERVICE });
    await until('there is a diagnostic', () => vscode.languages.getDiagnostics(uri).length > 0);
    assert.equal(vscode.languages.getDiagnostics(uri)[0].range.start.line, 5);
    assert.equal(servers(), 1);
  },
  async 'a connected NIC opens with its verdict'() {
    await executeCommand('flotsam.connect', { name: 'demo-aks' });
    await executeCommand('flotsam.openResource', NIC);
    assert.match(shownText(), /orphan[^]*aks-general-leak1/);
  },
  async 'a dry run opens the panel'() {
    await executeCommand('flotsam.dryRun');
    const tabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs);
    await until('the panel is open', () => tabs().some(({ input }) => input instanceof vscode.TabInputWebview));
  },
  async 'a delete that nobody confirms leaves the NIC'() {
    // An editor that runs tests refuses to show a modal dialog.
    await executeCommand('flotsam.delete', NIC);
    await executeCommand('flotsam.sweep');
    await executeCommand('flotsam.openResource', NIC);
    assert.match(shownText(), /orphan[^]*aks-general-leak1/);
  },
  async 'Protect changes the verdict of the open document'() {
    await executeCommand('flotsam.protect', NIC);
    await until('the document says so', () => /protected/.test(shownText()));
  },
};

export function run(): Promise<void> {
  return reporting(async () => {
    for (const [name, test] of Object.entries(TESTS)) {
      await test().catch((error: Error) => assert.fail(`${name}: ${error.stack}`));
    }
    return Object.keys(TESTS);
  });
}
