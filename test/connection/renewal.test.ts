import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { connect } from '../../src/app/index.ts';
import { clusterIn } from '../support/clouds.ts';
import { emptySandbox, isolatedEnv, openSession } from '../support/session.ts';

type Save = (name: string, text: string) => string;

/** Ways to hold a token, each as the user of a kubeconfig. */
const HOLDERS = {
  'the kubeconfig': (token: string) => ({ token }),
  'a token file': (token: string, save: Save) => ({ tokenFile: save('token', token) }),
  "a plugin's login": (token: string, save: Save) => {
    const login = save('login', JSON.stringify({ status: { token, expirationTimestamp: '2999-01-01T00:00:00Z' } }));
    return { exec: { command: process.execPath, args: ['-p', 'fs.readFileSync(process.argv[1], "utf8")', login] } };
  },
};

async function connectedBy(holder: keyof typeof HOLDERS) {
  const sandbox = await emptySandbox();
  const save: Save = (name, text) => {
    writeFileSync(join(sandbox.directory, name), text);
    return join(sandbox.directory, name);
  };
  const signIn = (token: string, server = sandbox.cluster.url) => {
    const config = parse(readFileSync(sandbox.kubeconfigPath, 'utf8'));
    config.users[0].user = HOLDERS[holder](token, save);
    config.clusters[0].cluster.server = server;
    save('kubeconfig', JSON.stringify(config));
  };
  signIn(sandbox.cluster.token);
  const session = await openSession(sandbox.env, { kinds: ['node-lease'] });
  return { sandbox, signIn, sources: async () => (await session.scan()).report.sources };
}

const allRead = (sources: { error?: string }[]) => sources.every(({ error }) => error === undefined);

test.each(Object.keys(HOLDERS) as (keyof typeof HOLDERS)[])(
  'a token renewed in %s works on the next scan',
  async (holder) => {
    const { sandbox, signIn, sources } = await connectedBy(holder);
    const renewed = sandbox.cluster.rotateToken();
    // The plugin fails outright, and the others give the old token.
    rmSync(join(sandbox.directory, 'login'), { force: true });
    expect(await sources()).toContainEqual(expect.objectContaining({ signedOut: true }));
    signIn(renewed);
    expect(allRead(await sources())).toBe(true);
  },
);

test.each(['the kubeconfig', 'a token file'] as const)(
  'when the context has moved, the token in %s goes to neither server',
  async (holder) => {
    const { sandbox, signIn, sources } = await connectedBy(holder);
    const other = await sandbox.addCluster('other');
    sandbox.cluster.rotateToken();
    signIn(other.token, other.url);

    expect((await sources())[0]).toMatchObject({
      error: expect.stringContaining(`now points at ${other.url}`),
      fix: expect.stringContaining('Reconnect'),
    });
    expect(other.traffic.requests()).toEqual([]);
    expect(JSON.stringify(sandbox.cluster.traffic.requests())).not.toContain(other.token);
  },
);

test('a connection outlives its kubeconfig', async () => {
  const { sandbox, sources } = await connectedBy('the kubeconfig');
  rmSync(sandbox.kubeconfigPath);
  sandbox.cluster.traffic.fail({ times: 1 }, 401);
  expect(allRead(await sources())).toBe(true);
});

test('a new Azure login works on the next scan', async ({ onTestFinished }) => {
  const { env, azure } = await clusterIn('azure');
  let token = 'expired';
  const tokens = () => Promise.resolve(token);
  const session = await connect({}, { face: 'editor', env: isolatedEnv({ ...env, FLOTSAM_AZURE_TOKEN: '' }), tokens });
  onTestFinished(() => session.close());
  expect((await session.scan()).report.sources).toContainEqual(expect.objectContaining({ signedOut: true }));
  token = azure.token;
  expect(allRead((await session.scan()).report.sources)).toBe(true);
});
