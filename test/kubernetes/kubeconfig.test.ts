import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { listContexts } from '../../src/app/index.ts';
import { nodes } from '../../src/providers/kubernetes/sources.ts';
import { emptySandbox, openSession, scratchFolder } from '../support/session.ts';

async function setUp() {
  const { cluster, kubeconfigPath } = await emptySandbox({ tls: true });
  const folder = scratchFolder();
  const config = parse(readFileSync(kubeconfigPath, 'utf8'));
  const save = (name: string, content: unknown) => {
    const isText = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isText ? content : stringify(content));
    return join(folder, name);
  };
  const withUser = (user: object) => save('config', { ...config, users: [{ name: 'demo-aks', user }] });
  const plugin = (script: string) => chmodSync(save('plugin.cjs', `#!/usr/bin/env node\n${script}`), 0o755);
  const uidBy = async (KUBECONFIG: string) => (await openSession({ KUBECONFIG })).target.cluster?.uid;
  return { cluster, config, save, withUser, plugin, uidBy };
}

test('a KUBECONFIG list merges as in kubectl: missing files are skipped and the first name wins', async () => {
  const { cluster, config, save, uidBy } = await setUp();
  const first = save('first', { 'current-context': 'demo-aks', users: config.users, clusters: null });
  const second = save('second', {
    ...config,
    'current-context': 'other',
    users: [{ name: 'demo-aks', user: { token: 'wrong' } }],
  });
  const KUBECONFIG = ['/no/such/file', first, save('empty', ''), second].join(delimiter);
  expect(await uidBy(KUBECONFIG)).toBe(cluster.uid);
  expect(listContexts({}, { KUBECONFIG })).toEqual([{ name: 'demo-aks', server: cluster.url, isCurrent: true }]);
});

test('JSON, UTF-16 and CRLF are read alike', async () => {
  const { cluster, config, save, uidBy } = await setUp();
  const utf16 = Buffer.from(`\uFEFF${stringify(config).replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(await uidBy(save('utf16', utf16))).toBe(cluster.uid);
  expect(await uidBy(save('json', JSON.stringify(config)))).toBe(cluster.uid);
});

test('a token file and a CA are found beside the kubeconfig', async () => {
  const { cluster, config, save, withUser, uidBy } = await setUp();
  save('token', `${cluster.token}\n`);
  save('ca.crt', Buffer.from(config.clusters[0].cluster['certificate-authority-data'], 'base64'));
  config.clusters[0].cluster = { server: cluster.url, 'certificate-authority': 'ca.crt' };
  expect(await uidBy(withUser({ tokenFile: 'token' }))).toBe(cluster.uid);
});

test('an exec plugin is told what kubectl tells it, and is run again when its token is rejected', async () => {
  const { cluster, save, withUser, plugin, uidBy } = await setUp();
  const calls = save('calls', '');
  plugin(`const fs = require('fs');
    const token = fs.readFileSync(process.env.CALLS, 'utf8') ? process.argv[2] : 'stale';
    fs.appendFileSync(process.env.CALLS, process.env.KUBERNETES_EXEC_INFO + '\\n');
    console.log(JSON.stringify({ status: { token, expirationTimestamp: '2999-01-01T00:00:00Z' } }));`);
  const apiVersion = 'client.authentication.k8s.io/v1';
  const exec = { apiVersion, command: './plugin.cjs', args: [cluster.token], env: [{ name: 'CALLS', value: calls }] };
  expect(await uidBy(withUser({ exec }))).toBe(cluster.uid);
  const told = readFileSync(calls, 'utf8').trim().split('\n');
  expect(told.map((line) => JSON.parse(line))).toMatchObject([{ apiVersion }, { kind: 'ExecCredential' }]);
});

test('a plugin runs once more, however many requests had its token rejected', async () => {
  const { cluster, save, withUser, plugin } = await setUp();
  const calls = save('calls', '');
  plugin(`require('fs').appendFileSync(${JSON.stringify(calls)}, 'x');
    console.log(JSON.stringify({ status: { token: process.argv[2] } }));`);
  const KUBECONFIG = withUser({ exec: { command: './plugin.cjs', args: [cluster.token] } });
  const gateway = (await openSession({ KUBECONFIG }, { kinds: ['node-lease'] })).connection.gateways.get('kubernetes')!;
  const before = readFileSync(calls, 'utf8');

  cluster.traffic.clearLog();
  const isFirstTry = ({ path }: { path: string }) => cluster.traffic.requests({ path }).length === 1;
  cluster.traffic.fail({ path: '/nodes/', when: isFirstTry }, 401);
  const fetched = await Promise.all([...'abcdefgh'].map((name) => gateway.get(nodes, `nodes/${name}`)));
  expect(fetched).toEqual(Array(8).fill({ status: 'missing' }));
  expect(readFileSync(calls, 'utf8')).toBe(`${before}x`);
});

test('a plugin that asks for the cluster gets its CA and its extension, and no path', async () => {
  const { cluster, config, save, plugin, uidBy } = await setUp();
  const told = save('told', '');
  plugin(`require('fs').writeFileSync(${JSON.stringify(told)}, process.env.KUBERNETES_EXEC_INFO);
    console.log(JSON.stringify({ status: { token: process.argv[2] } }));`);
  const { server, 'certificate-authority-data': ca } = config.clusters[0].cluster;
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }];
  const caFile = save('ca.crt', Buffer.from(ca, 'base64'));
  const exec = { command: './plugin.cjs', args: [cluster.token], provideClusterInfo: true };
  await uidBy(
    save('config', {
      ...config,
      clusters: [{ name: 'demo-aks', cluster: { server, 'certificate-authority': caFile, extensions } }],
      users: [{ name: 'demo-aks', user: { exec } }],
    }),
  );
  expect(JSON.parse(readFileSync(told, 'utf8')).spec.cluster).toEqual({
    server,
    'certificate-authority-data': ca,
    config: { audience: 'a' },
  });
});

test('every part of an impersonation is sent', async () => {
  const { cluster, withUser, uidBy } = await setUp();
  const as = { as: 'ada', 'as-uid': '7', 'as-groups': ['ops'], 'as-user-extra': { 'example.com/why': ['leak'] } };
  await uidBy(withUser({ token: cluster.token, ...as }));
  expect(cluster.traffic.requests()[0]?.headers).toMatchObject({
    'impersonate-user': 'ada',
    'impersonate-uid': '7',
    'impersonate-group': 'ops',
    'impersonate-extra-example.com%2fwhy': 'leak',
  });
});

test.each([
  ['fails', 'console.error("AADSTS700082: expired"); process.exit(1)', /plugin .* failed .*AADSTS700082/],
  ['fails with its token', 'console.error("rejected: Bearer s3cret-t0ken"); process.exit(1)', /Bearer \[hidden\]\.$/],
  ['fails in silence', 'process.exit(3)', /it ended with code 3\.$/],
  ['asks on stdin', 'require("fs").readFileSync(0); process.exit(4)', /code 4/],
  ['gives no credential', 'console.log(`{"status":{}}`)', /not an ExecCredential\.$/],
  ['prints a bare token', 'console.log("s3cret")', /not an ExecCredential\.$/],
])('an exec plugin that %s is named', async (_, script, message) => {
  const { withUser, plugin, uidBy } = await setUp();
  plugin(script);
  await expect(uidBy(withUser({ exec: { command: './plugin.cjs' } }))).rejects.toThrow(message);
});

test('a missing plugin gives its install hint', async () => {
  const { withUser, uidBy } = await setUp();
  const path = withUser({ exec: { command: 'no-such-plugin', installHint: 'Install kubelogin.' } });
  await expect(uidBy(path)).rejects.toMatchObject({ kind: 'signed-out', fix: 'Install kubelogin.' });
});

test('a broken kubeconfig is reported by line, without quoting it', async () => {
  const { save, uidBy } = await setUp();
  const path = save('broken', 'users:\n  - name: a\n    user:\n      token: s3cret: [\n');
  await expect(uidBy(path)).rejects.toThrow(`Cannot use the kubeconfig ${path}: line 4 is not valid YAML.`);
});

test('an untrusted certificate is named as such', async () => {
  const { cluster, config, save, uidBy } = await setUp();
  config.clusters[0].cluster = { server: cluster.url };
  await expect(uidBy(save('config', config))).rejects.toThrow(/certificate of .* is not trusted/);
});

test('a context that does not exist lists those that do', async () => {
  const { config, save } = await setUp();
  const opening = openSession({}, { kubeconfig: save('config', config), context: 'prod' });
  await expect(opening).rejects.toMatchObject({ option: 'context', choices: ['demo-aks'] });
});
