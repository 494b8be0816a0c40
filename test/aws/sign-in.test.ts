import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { clientSettings, loadSettings } from '../../src/providers/aws/client/settings.ts';
import { AwsTransport } from '../../src/providers/aws/client/transport.ts';
import { hours } from '../../src/sandbox/index.ts';
import { openSession, scratchFolder } from '../support/session.ts';
import { eks } from './world.ts';

const ROLE = 'arn:aws:iam::111122223333:role/flotsam';

/** An EKS cluster, and a home folder with no credentials in it. */
async function signedOut() {
  const world = await eks();
  const { HOME: home } = world.env;
  const env = { ...world.env, AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
  const { accessKeyId: key, traffic } = world.aws;
  const expiration = new Date(Date.now() + hours(1)).toISOString();
  const open = (more: Record<string, string | undefined> = {}) =>
    openSession({ ...env, ...more }, { kinds: ['aws-eni'] });
  onTestFinished(() => void vi.unstubAllEnvs());

  return {
    world,
    home,
    key,
    expiration,
    open,
    keysIni: (id = key) => `aws_access_key_id = ${id}\naws_secret_access_key = very-secret\n`,
    write(path: string, text: string) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      writeFileSync(join(home, path), text);
      return join(home, path);
    },
    /** Answers an STS action with the sandbox's keys. */
    serveSts(action: string) {
      const keys = `<AccessKeyId>${key}</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>${expiration}</Expiration>`;
      const body = `<${action}Response><${action}Result><Credentials>${keys}</Credentials></${action}Result></${action}Response>`;
      return traffic.fail({ body: `Action=${action}&` }, { status: 200, body });
    },
    async enis(more?: Record<string, string | undefined>) {
      return (await (await open(more)).scan()).report.sources.find(({ name }) => name === 'aws-enis');
    },
  };
}

test("with no credentials it says so, and uses neither the process's keys nor a role that was not asked for", async () => {
  const { world, key, enis } = await signedOut();
  vi.stubEnv('AWS_ACCESS_KEY_ID', key);
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'secret');
  const roles = {
    AWS_EC2_METADATA_SERVICE_ENDPOINT: world.aws.url,
    AWS_CONTAINER_CREDENTIALS_FULL_URI: `${world.aws.url}/role`,
    AWS_DEFAULTS_MODE: 'auto',
  };
  for (const [name, value] of Object.entries(roles)) vi.stubEnv(name, value);
  expect(await enis(roles)).toMatchObject({ status: 'failed', error: 'No AWS credentials were found.' });
  expect(world.aws.traffic.requests()).toEqual([]);

  expect(await enis({ ...roles, AWS_ACCESS_KEY_ID: key, AWS_SECRET_ACCESS_KEY: 's' })).toMatchObject({ status: 'ok' });
  expect(world.aws.traffic.requests({ when: ({ path }) => path !== '/' })).toEqual([]);
});

test('a named profile, saved with CRLF, gives the keys and the endpoint', async () => {
  const { world, write, keysIni, enis } = await signedOut();
  write('.aws/credentials', `[default]\n${keysIni('other')}[prod]\n${keysIni()}`.replaceAll('\n', '\r\n'));
  write(
    '.aws/config',
    `[profile prod]\nservices = local\n[services local]\nec2 =\n  endpoint_url = ${world.aws.url}/profile\n`,
  );
  const settings = await loadSettings({ HOME: world.env.HOME, AWS_PROFILE: 'prod' });
  expect(clientSettings(settings, new AwsTransport({}), 'ec2').endpoint).toBe(`${world.aws.url}/profile`);

  expect(await enis({ AWS_PROFILE: 'prod' })).toMatchObject({ status: 'ok' });
  expect(await enis({ AWS_PROFILE: 'prdo' })).toMatchObject({ error: expect.stringContaining('no AWS profile prdo') });
});

test('refused keys are named without their secret, and new ones are picked up by the next scan', async () => {
  const { write, keysIni, open } = await signedOut();
  write('.aws/credentials', `[default]\n${keysIni('revoked')}`);
  const session = await open();
  const report = JSON.stringify((await session.scan()).report);
  expect(report).toContain('AWS refused profile default (AuthFailure');
  expect(report).not.toContain('very-secret');
  write('.aws/credentials', `[default]\n${keysIni()}`);
  expect((await session.scan()).report.complete).toBe(true);
});

test('credential_process', async () => {
  const { write, key, enis } = await signedOut();
  const keys = JSON.stringify({ Version: 1, AccessKeyId: key, SecretAccessKey: 's' });
  const script = write('keys.cjs', `console.log('${keys}')`);
  const AWS_CONFIG_FILE = write('elsewhere', `[default]\ncredential_process = "${process.execPath}" "${script}"\n`);
  expect(await enis({ AWS_CONFIG_FILE })).toMatchObject({ status: 'ok' });
});

test('a profile that assumes a role does so once', async () => {
  const { write, keysIni, serveSts, enis } = await signedOut();
  write('.aws/config', `[default]\nrole_arn = ${ROLE}\nsource_profile = base\n[profile base]\n${keysIni('base')}`);
  const sts = serveSts('AssumeRole');
  expect(await enis()).toMatchObject({ status: 'ok' });
  expect(sts.hits).toBe(1);
});

test('web identity', async () => {
  const { world, write, serveSts, enis } = await signedOut();
  serveSts('AssumeRoleWithWebIdentity');
  const env = { AWS_WEB_IDENTITY_TOKEN_FILE: write('token', 'pod-token'), AWS_ROLE_ARN: ROLE };
  expect(await enis(env)).toMatchObject({ status: 'ok' });
  expect(world.aws.traffic.requests({ body: 'WebIdentityToken=pod-token' })).toHaveLength(1);
});

test('SSO asks for a login, and then uses its token', async () => {
  const { world, home, write, key, expiration, enis } = await signedOut();
  // The SDK finds the token cache through the process's home folder.
  vi.stubEnv('HOME', home);
  const session = 'sso_start_url = https://sso.example/start\nsso_region = us-east-1';
  write(
    '.aws/config',
    `[default]\nsso_session = work\nsso_account_id = 111122223333\nsso_role_name = Ops\n[sso-session work]\n${session}\n`,
  );
  expect(await enis()).toMatchObject({ status: 'failed', fix: 'Run: aws sso login --profile default' });

  write(
    `.aws/sso/cache/${createHash('sha1').update('work').digest('hex')}.json`,
    JSON.stringify({ accessToken: 'sso-token', expiresAt: expiration }),
  );
  const roleCredentials = {
    accessKeyId: key,
    secretAccessKey: 's',
    sessionToken: 't',
    expiration: Date.parse(expiration),
  };
  const withToken = {
    when: ({ headers }: { headers: Record<string, unknown> }) => headers['x-amz-sso_bearer_token'] === 'sso-token',
  };
  world.aws.traffic.fail(withToken, { status: 200, body: { roleCredentials } });
  expect(await enis()).toMatchObject({ status: 'ok' });
});

test("a container's role is used once it is asked for", async () => {
  const { world, write, key, expiration, enis } = await signedOut();
  const body = { AccessKeyId: key, SecretAccessKey: 's', Token: 't', Expiration: expiration };
  world.aws.traffic.fail(
    { path: '/role', when: ({ headers }) => headers.authorization === 'pod-token' },
    { status: 200, body },
  );
  const env = {
    FLOTSAM_AWS_CREDENTIAL: 'container',
    AWS_CONTAINER_CREDENTIALS_FULL_URI: `${world.aws.url}/role`,
    AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE: write('token', 'pod-token'),
  };
  expect(await enis(env)).toMatchObject({ status: 'ok' });
  expect(await enis({ FLOTSAM_AWS_CREDENTIAL: 'yes' })).toMatchObject({
    fix: expect.stringContaining('instance or container'),
  });
});

test('keys do not travel in the clear beyond this machine', async () => {
  const settings = await loadSettings({ HOME: scratchFolder(), AWS_ENDPOINT_URL: 'http://ec2.invalid' });
  expect(() => clientSettings(settings, new AwsTransport({}), 'ec2')).toThrow('AWS_ENDPOINT_URL is not an https URL');
});

test('requests go through HTTPS_PROXY, except to this machine', async () => {
  const { key, enis } = await signedOut();
  const tunnels = new Set<string | undefined>();
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.add(url);
    socket.end('HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const { port } = proxy.address() as AddressInfo;
  const HTTPS_PROXY = `http://127.0.0.1:${port}`;
  // Not a loopback address by its looks, yet a request that missed the proxy would stay on this machine.
  const remote = `0.0.0.0:${port}`;
  const env = { HTTPS_PROXY, AWS_ACCESS_KEY_ID: key, AWS_SECRET_ACCESS_KEY: 's' };

  expect(await enis(env)).toMatchObject({ status: 'ok' });
  expect(await enis({ ...env, AWS_ENDPOINT_URL_EC2: `https://${remote}` })).toMatchObject({
    fix: expect.stringContaining('proxy'),
  });
  expect([...tunnels]).toEqual([remote]);
});

test('AWS_DEFAULT_PROFILE names the profile, unless AWS_PROFILE does', async () => {
  const { write, keysIni, enis } = await signedOut();
  write('.aws/credentials', `[default]\n${keysIni('wrong')}[prod]\n${keysIni()}`);
  expect(await enis({ AWS_DEFAULT_PROFILE: 'prod' })).toMatchObject({ status: 'ok' });
  expect(await enis({ AWS_DEFAULT_PROFILE: 'default', AWS_PROFILE: 'prod' })).toMatchObject({ status: 'ok' });
  expect((await enis({ AWS_DEFAULT_PROFILE: 'prdo' }))?.error).toContain('no AWS profile prdo');
});
