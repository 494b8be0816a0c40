import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { nics } from '../../src/providers/azure/descriptors/nic.ts';
import { azureNic } from '../../src/providers/azure/rules/nic.ts';
import { deleteResource } from '../../src/providers/azure/writes.ts';
import { loopbackCertificate } from '../../src/sandbox/http/certificate.ts';
import { AKS, karpenterNic } from '../../src/sandbox/index.ts';
import { connectTo, send, startAzure, startServer } from './gateway.ts';

const NO_TOKEN = { FLOTSAM_AZURE_TOKEN: undefined };
const nic = karpenterNic('aks-general-aaaaa');

const jwt = (claims: object): string => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`;

async function temporaryFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'flotsam-sign-in-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

/** Makes a stand-in the only `az` on PATH. Returns a reader of the arguments of its calls. */
async function installAz(token: string | undefined, { inCloudShell = false } = {}): Promise<() => Promise<string[]>> {
  const folder = await temporaryFolder();
  const [script, log] = [join(folder, 'az.cjs'), join(folder, 'calls')];
  const answer = token
    ? `console.log(${JSON.stringify(JSON.stringify({ accessToken: token, expires_on: 4102444800 }))})`
    : `console.error("Please run 'az login' to setup account."); process.exitCode = 1`;
  const refusal = `if (process.argv.includes('--tenant')) { console.error("ERROR: Tenant shouldn't be specified for Cloud Shell account"); process.exit(1) }`;
  await writeFile(log, '');
  await writeFile(
    script,
    `require('fs').appendFileSync(${JSON.stringify(log)}, process.argv.slice(2).join(' ') + '\\n'); ${inCloudShell ? refusal : ''} ${answer}`,
  );
  await writeFile(join(folder, 'az'), `#!/bin/sh\nexec "${process.execPath}" "${script}" "$@"\n`, { mode: 0o755 });
  await writeFile(join(folder, 'az.cmd'), `@"${process.execPath}" "${script}" %*\r\n`);
  vi.stubEnv('PATH', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  return async () => (await readFile(log, 'utf8')).split('\n').filter(Boolean);
}

describe('through the Azure CLI', () => {
  test.each([
    [{}, 'AzureCloud', 'management.azure.com', 'portal.azure.com'],
    [
      { options: { azureCloud: 'usgovernment' } },
      'AzureUSGovernment',
      'management.usgovcloudapi.net',
      'portal.azure.us',
    ],
    [
      { server: 'https://a.hcp.chinaeast2.cx.prod.service.azk8s.cn:443' },
      'AzureChinaCloud',
      'management.chinacloudapi.cn',
      'portal.azure.cn',
    ],
  ])(
    "one token is got for the subscription's tenant, in the cloud of %j",
    async (request, environment, audience, portal) => {
      const cloud = await startAzure();
      const calls = await installAz(cloud.token);
      const { gateway, scope } = await connectTo(cloud, { ...request, env: NO_TOKEN });
      expect(cloud.traffic.requests()).toEqual([]);

      const readings = await Promise.all([gateway.list(nics, {}), gateway.list(nics, {})]);
      expect(readings.map(({ status }) => status)).toEqual(['ok', 'ok']);
      expect(await calls()).toEqual([
        expect.stringContaining(`--resource https://${audience} --tenant ${AKS.tenantId}`),
      ]);
      expect(scope.environment).toBe(environment);
      expect(azureNic.describe(nics.parse(nic), { mode: 'live', cloud: scope })?.portalUrl).toContain(
        `https://${portal}/`,
      );
    },
  );

  test('a login that refuses to be told its tenant, as in Cloud Shell, is asked without one', async () => {
    const cloud = await startAzure();
    await installAz(cloud.token, { inCloudShell: true });
    const { gateway } = await connectTo(cloud, { env: NO_TOKEN });
    expect(await gateway.list(nics, {})).toMatchObject({ status: 'ok' });
  });

  test('no login is reported by the readings, with the command to run', async () => {
    const cloud = await startAzure();
    await installAz(undefined);
    const connection = await connectTo(cloud, { env: NO_TOKEN, options: { tenant: 'contoso.example' } });
    expect(await connection.gateway.list(nics, {})).toMatchObject({
      status: 'failed',
      signedOut: true,
      fix: 'Run: az login --tenant contoso.example',
    });
    expect(await connection.identity()).toBeUndefined();
    await expect(connection.gateway.prepare({ reads: 1, writes: 1 })).rejects.toMatchObject({ kind: 'signed-out' });
  });

  test('an MFA challenge gives the login that answers it', async () => {
    const cloud = await startAzure();
    cloud.put(nic);
    cloud.requireMfa();
    await installAz(cloud.token);
    const result = await send(await connectTo(cloud, { env: NO_TOKEN }), deleteResource(nics, nics.parse(nic)));
    expect(result).toMatchObject({
      status: 'failed',
      stopsSide: true,
      fix: expect.stringMatching(/az login .*--claims-challenge eyJ/),
    });
  });

  test('neither it nor the face is asked when there is a ready token, nor it when the face has one', async () => {
    const cloud = await startAzure();
    const calls = await installAz(cloud.token);
    const tokens = () => Promise.resolve(jwt({ upn: 'face@example.com', tid: 't' }));
    const ready = await connectTo(cloud, { tokens, env: { FLOTSAM_AZURE_TOKEN: `Bearer ${jwt({ appid: 'ci' })}\n` } });
    expect(await ready.identity()).toBe('application ci');
    expect(await (await connectTo(cloud, { tokens, env: NO_TOKEN })).identity()).toBe('face@example.com in tenant t');
    expect(await calls()).toEqual([]);
  });
});

test.each([
  ['AZURE_CLIENT_SECRET', 'client_secret'],
  ['AZURE_FEDERATED_TOKEN_FILE', 'client_assertion'],
])('%s signs in at the configured authority', async (variable, field) => {
  const cloud = await startAzure();
  const folder = await temporaryFolder();
  const certificate = await loopbackCertificate();
  const [authorityFile, tokenFile] = [join(folder, 'ca.pem'), join(folder, 'token')];
  await Promise.all([writeFile(authorityFile, certificate.cert), writeFile(tokenFile, 'proof')]);
  const authority = await startServer(({ method, origin }) => {
    const base = `${origin}/${AKS.tenantId}`;
    const metadata = {
      issuer: `${base}/v2.0`,
      authorization_endpoint: `${base}/authorize`,
      token_endpoint: `${base}/token`,
      jwks_uri: `${base}/keys`,
    };
    return {
      status: 200,
      body:
        method === 'GET'
          ? metadata
          : { token_type: 'Bearer', expires_in: 3600, access_token: jwt({ appid: 'sweeper' }) },
    };
  }, certificate);

  const env = {
    FLOTSAM_AZURE_ENDPOINT: cloud.url,
    NODE_EXTRA_CA_CERTS: authorityFile,
    AZURE_AUTHORITY_HOST: authority.url,
    AZURE_CLIENT_ID: 'sweeper',
    [variable]: field === 'client_secret' ? 'proof' : tokenFile,
  };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--import', 'tsx', join(import.meta.dirname, 'print-identity.ts')],
    { env },
  );
  expect(stdout.trim()).toBe('application sweeper');
  const form = new URLSearchParams(authority.traffic.writes()[0]?.body);
  expect([form.get(field), form.get('scope')]).toEqual([
    'proof',
    expect.stringContaining('https://management.usgovcloudapi.net/.default'),
  ]);
});

test.each([
  { FLOTSAM_AZURE_ENDPOINT: 'http://arm.invalid' },
  { FLOTSAM_AZURE_ENDPOINT: 'arm' },
  { FLOTSAM_AZURE_TOKEN: '{ "accessToken": "x" }' },
])('%j is refused as it is read', async (env) => {
  await expect(connectTo(await startAzure(), { env })).rejects.toMatchObject({
    kind: 'input',
    message: expect.stringContaining(Object.keys(env)[0] ?? ''),
  });
});
