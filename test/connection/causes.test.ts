import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sentenceOf } from '../../src/common/next-step.ts';
import { troubleOf } from '../../src/common/trouble.ts';
import { errorDataOf, errorFrom } from '../../src/protocol/errors.ts';
import { credentialKindOf } from '../../src/providers/kubernetes/client/credential-kind.ts';
import { resolveContext } from '../../src/providers/kubernetes/client/kubeconfig.ts';
import { ec2Error, type Sandbox } from '../../src/sandbox/index.ts';
import { clusterIn } from '../support/clouds.ts';
import { emptySandbox, openSession, scratchFolder } from '../support/session.ts';

test.each<[string | undefined, (cluster: Sandbox['cluster']) => unknown]>([
  ['signed-out', (cluster) => cluster.expireToken()],
  ['unreachable', (cluster) => cluster.traffic.hang({})],
  ['forbidden', (cluster) => cluster.forbid('nodes')],
  [undefined, (cluster) => cluster.traffic.fail({}, 400)],
])('a failed connect tells the editor its side, and the trouble %s', async (trouble, breakIt) => {
  const { cluster, env } = await emptySandbox();
  breakIt(cluster);
  const limit = trouble === 'unreachable' ? '0.05' : undefined;
  const thrown = await openSession({ ...env, FLOTSAM_REQUEST_TIMEOUT_SECONDS: limit }).catch((error: unknown) => error);
  const received = errorFrom(JSON.parse(JSON.stringify(errorDataOf(thrown))));
  expect([received.side, troubleOf(received)]).toEqual(['kubernetes', trouble]);
});

test("a cloud's failure to connect is that cloud's", async () => {
  const { env } = await clusterIn('azure');
  await expect(openSession({ ...env, FLOTSAM_AZURE_TOKEN: 'not a token' })).rejects.toMatchObject({ side: 'azure' });
});

test.each([
  ['azure', 401, 'FLOTSAM_AZURE_TOKEN'],
  ['gcp', 401, 'FLOTSAM_GCP_TOKEN'],
  ['aws', ec2Error('RequestExpired'), 'AWS_ACCESS_KEY_ID'],
] as const)('a credential that %s refuses is named in the fix', async (side, refusal, variable) => {
  const sandbox = await clusterIn(side);
  const session = await openSession(sandbox.env);
  sandbox[side].traffic.fail({}, refusal);
  const unread = (await session.scan()).report.sources.filter(({ error }) => error);
  expect(new Set(unread.map((source) => `${source.side} ${troubleOf(source)}`))).toEqual(
    new Set([`${side} signed-out`]),
  );
  expect(sentenceOf(unread[0].fix)).toContain(variable);
});

test.each([
  [{ token: 'SECRET' }, /^Renew the token of user me in .*config, or fetch/],
  [{ tokenFile: '/run/token' }, /^Put a current token in .*run.token/],
  [{ 'client-certificate-data': 'SECRET' }, /^Renew the client certificate of user me/],
  [{ exec: { command: 'aws', args: ['eks', 'get-token', '--profile', 'prod'] } }, /aws sso login --profile prod"/],
  [{ exec: { command: 'aws', env: [{ name: 'AWS_PROFILE', value: 'dev' }] } }, /aws sso login --profile dev"/],
  [{ exec: { command: '/opt/gke-gcloud-auth-plugin' } }, /"gcloud auth login"/],
  [{ exec: { command: 'kubelogin', args: ['get-token', '--login', 'azurecli'] } }, /"az login"/],
  [{ exec: { command: 'kubelogin', args: ['--client-secret', 'SECRET'] } }, /for the credential plugin kubelogin/],
])('the kubeconfig user %j is renewed in its own way', (user, renewal) => {
  const kubeconfig = join(scratchFolder(), 'config');
  const contexts = [{ name: 'prod', context: { cluster: 'prod', user: 'me' } }];
  const clusters = [{ name: 'prod', cluster: { server: 'https://127.0.0.1:1' } }];
  writeFileSync(kubeconfig, JSON.stringify({ contexts, clusters, users: [{ name: 'me', user }] }));
  const kind = credentialKindOf(resolveContext({ kubeconfig, context: 'prod' }, {}));
  expect(kind.renewal).toMatch(renewal);
  expect(JSON.stringify(kind)).not.toContain('SECRET');
});
