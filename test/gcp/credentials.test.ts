import { chmod, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import type { Environment } from '../../src/common/environment.ts';
import { systemClock } from '../../src/net/clock.ts';
import type { ScopeOptions } from '../../src/common/connect-options.ts';
import { COMPUTE_SCOPE, readCredentialsFile } from '../../src/providers/gcp/client/credentials-file.ts';
import { gcp } from '../../src/providers/gcp/cloud.ts';
import { negs } from '../../src/providers/gcp/neg/descriptor.ts';
import { listen } from '../../src/sandbox/http/server.ts';
import { Traffic } from '../../src/sandbox/http/traffic.ts';
import { GKE, startSandbox, type Sandbox } from '../../src/sandbox/index.ts';

let sandbox: Sandbox;
beforeEach(async () => void (sandbox = await startSandbox({ throttle: false })));
afterEach(() => sandbox.close());

/** Nothing of the user's is in reach: the folders that would hold credentials and gcloud are the sandbox's. */
function connect(env: Environment, options: ScopeOptions = { project: GKE.project }) {
  const isolated = {
    CLOUDSDK_CONFIG: sandbox.directory,
    PATH: sandbox.directory,
    FLOTSAM_GCP_ENDPOINT: sandbox.gcp.url,
  };
  return gcp.connect({ options, providerIds: [], env: { ...isolated, ...env }, clock: systemClock });
}

const listNegs = async (env: Environment) => (await connect(env)).gateway.list(negs, {});

/** Federation credentials, because they are the kind whose token service can be a local one. */
async function writeCredentials(path: string, prefix = ''): Promise<Traffic> {
  const traffic = new Traffic();
  const body = { access_token: sandbox.gcp.token, token_type: 'Bearer', expires_in: 3600 };
  const service = await listen(() => ({ status: 200, body }), traffic);
  onTestFinished(() => service.close());
  const file = join(sandbox.directory, 'subject-token');
  await writeFile(file, 'subject');
  const credentials = {
    type: 'external_account',
    audience: 'sandbox',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${service.url}/v1/token`,
    credential_source: { file },
  };
  await writeFile(path, prefix + JSON.stringify(credentials));
  return traffic;
}

async function installGcloud(script: string): Promise<void> {
  const program = join(sandbox.directory, 'gcloud.cjs');
  await writeFile(program, script);
  const launchers = {
    gcloud: `#!/bin/sh\nexec "${process.execPath}" "${program}"`,
    'gcloud.cmd': `@"${process.execPath}" "${program}"`,
  };
  for (const [name, text] of Object.entries(launchers)) {
    await writeFile(join(sandbox.directory, name), text);
    await chmod(join(sandbox.directory, name), 0o755);
  }
}

describe('Google credentials', () => {
  it('uses application default credentials, and exchanges them once', async () => {
    const exchanges = await writeCredentials(join(sandbox.directory, 'application_default_credentials.json'));
    const { gateway } = await connect({});
    expect(exchanges.requests()).toEqual([]);
    const readings = await Promise.all([gateway.list(negs, {}), gateway.list(negs, {})]);
    expect(readings.map(({ status }) => status)).toEqual(['ok', 'ok']);
    expect(exchanges.requests()).toHaveLength(1);
  });

  it('reads a named file that was saved with a BOM', async () => {
    const path = join(sandbox.directory, 'key.json');
    await writeCredentials(path, '\uFEFF');
    expect(await listNegs({ GOOGLE_APPLICATION_CREDENTIALS: path })).toMatchObject({ status: 'ok' });
  });

  const user = { type: 'authorized_user', client_id: 'id', client_secret: 'secret', refresh_token: 'refresh' };

  // Their token services are Google's own, so these are built and never asked for a token.
  it.each([
    [user, { credentials: { refresh_token: 'refresh' } }],
    [
      { type: 'service_account', client_email: 'a@example.com', private_key: 'key' },
      { email: 'a@example.com', scopes: COMPUTE_SCOPE },
    ],
    [{ ...user, type: 'external_account_authorized_user' }, { refreshToken: 'refresh' }],
  ])('builds the client for %o', async (json, expected) => {
    const path = join(sandbox.directory, 'key.json');
    await writeFile(path, JSON.stringify(json));
    expect((await readCredentialsFile(path, 1000)).client).toMatchObject(expected);
  });

  it('tries nothing else when given a token', async () => {
    const exchanges = await writeCredentials(join(sandbox.directory, 'application_default_credentials.json'));
    const reading = await listNegs({ FLOTSAM_GCP_TOKEN: 'expired' });
    expect(reading).toMatchObject({
      status: 'failed',
      signedOut: true,
      fix: expect.stringContaining('FLOTSAM_GCP_TOKEN'),
    });
    expect(exchanges.requests()).toEqual([]);
  });

  it('names a damaged file without quoting it', async () => {
    const path = join(sandbox.directory, 'key.json');
    await writeFile(path, '{"type":"service_account","private_key":hunter2');
    const reading = await listNegs({ GOOGLE_APPLICATION_CREDENTIALS: path });
    expect(reading).toMatchObject({ signedOut: true, error: expect.stringContaining('key.json') });
    expect(JSON.stringify(reading)).not.toContain('hunter2');
  });

  it('does not quote a token that was pasted with a line break in it', async () => {
    const reading = await listNegs({ FLOTSAM_GCP_TOKEN: 'hunter2\nhunter3' });
    expect(reading).toMatchObject({ status: 'failed', fix: expect.stringContaining('FLOTSAM_GCP_TOKEN') });
    expect(JSON.stringify(reading)).not.toContain('hunter');
  });

  it('falls back to gcloud, runs it once, and tells it not to probe', async () => {
    const log = join(sandbox.directory, 'runs');
    const reply = {
      configuration: { properties: { core: { account: 'oncall@example.com' } } },
      credential: { access_token: sandbox.gcp.token, token_expiry: new Date(Date.now() + 3_600_000).toISOString() },
    };
    await installGcloud(`
      require('fs').appendFileSync(${JSON.stringify(log)}, process.env.CLOUDSDK_CORE_CHECK_GCE_METADATA);
      console.log(${JSON.stringify(JSON.stringify(reply))});`);
    const connection = await connect({});
    const [reading, identity] = await Promise.all([connection.gateway.list(negs, {}), connection.identity()]);
    expect([reading.status, identity]).toEqual(['ok', 'oncall@example.com (gcloud)']);
    expect(await readFile(log, 'utf8')).toBe('false');
  });

  it('picks up a new sign-in after a token was refused, long before that token expires', async () => {
    const signIn = (token: string) => {
      const credential = { access_token: token, token_expiry: new Date(Date.now() + 3_600_000).toISOString() };
      return installGcloud(`console.log('${JSON.stringify({ configuration: { properties: {} }, credential })}');`);
    };
    const { gateway } = await connect({});
    await signIn('revoked');
    expect(await gateway.list(negs, {})).toMatchObject({ signedOut: true });
    await signIn(sandbox.gcp.token);
    expect(await gateway.list(negs, {})).toMatchObject({ status: 'ok' });
  });

  it('exchanges application default credentials again after their token was refused', async () => {
    const exchanges = await writeCredentials(join(sandbox.directory, 'application_default_credentials.json'));
    const { gateway } = await connect({});
    sandbox.gcp.traffic.fail({ times: 1 }, 401);
    expect(await gateway.list(negs, {})).toMatchObject({ signedOut: true });
    expect(await gateway.list(negs, {})).toMatchObject({ status: 'ok' });
    expect(exchanges.requests()).toHaveLength(2);
  });

  it('gives up on an impersonation whose token service never answers', async () => {
    const path = join(sandbox.directory, 'key.json');
    (await writeCredentials(path)).hang({});
    const source = JSON.parse(await readFile(path, 'utf8'));
    const url = `${new URL(source.token_url).origin}/v1/projects/-/serviceAccounts/a@example.com:generateAccessToken`;
    const json = { type: 'impersonated_service_account', source_credentials: source, endpoint: new URL(url).origin };
    await writeFile(path, JSON.stringify({ ...json, service_account_impersonation_url: url }));
    const env = { GOOGLE_APPLICATION_CREDENTIALS: path, FLOTSAM_REQUEST_TIMEOUT_SECONDS: '0.2' };
    expect(await listNegs(env)).toMatchObject({ signedOut: true, error: expect.stringContaining('in time') });
  });

  it("passes on gcloud's own reason", async () => {
    await installGcloud(
      `console.error('ERROR: You do not currently have an active account selected.'); process.exit(1);`,
    );
    expect(await listNegs({})).toMatchObject({ signedOut: true, error: expect.stringContaining('active account') });
  });

  it('says how to sign in when there is nothing, and sends no request', async () => {
    await mkdir(join(sandbox.directory, 'empty'));
    const reading = await listNegs({ PATH: join(sandbox.directory, 'empty') });
    expect(reading).toMatchObject({ signedOut: true, fix: expect.stringContaining('gcloud auth') });
    expect(sandbox.gcp.traffic.requests()).toEqual([]);
  });
});

describe('the scope', () => {
  it.each([
    [{ project: '123456789012' }, /not a Google Cloud project ID/],
    [{ project: 'a/../b' }, /not a Google Cloud project ID/],
    [{ project: GKE.project, retiredCluster: 'prod' }, /not the UID/],
    [{ retiredCluster: '0b1f6c1e-6a4f-4c0e-9d55-2f0d7f6f8a11' }, /which Google Cloud project/],
  ])('refuses %o', async (options, message) => {
    expect(gcp.recognises({ options, providerIds: [] })).toBe(true);
    await expect(connect({}, options)).rejects.toThrow(message);
  });

  it("does not claim another cloud's cluster", () => {
    expect(gcp.recognises({ options: { retiredCluster: 'prod' }, providerIds: ['aws:///us-east-1a/i-0a'] })).toBe(
      false,
    );
  });
});
