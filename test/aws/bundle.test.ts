import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { addEksMachine, addMachine } from '../../src/sandbox/index.ts';
import { emptySandbox, isolatedEnv, scratchFolder } from '../support/session.ts';

const run = promisify(execFile);
/** Text that only the SDK's signer, clients and credential providers hold. */
const AWS_SDK = /AWS4-HMAC-SHA256|EC2ServiceException|CredentialsProviderError|@aws-sdk\/|@smithy\//;

test('the built CLI scans an AKS cluster with every file of the AWS SDK removed', async () => {
  // A copy, because other tests may be using dist.
  const root = scratchFolder();
  for (const path of ['dist', 'package.json']) cpSync(path, join(root, path), { recursive: true });

  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  addEksMachine({ aws: sandbox.aws, cluster: await sandbox.addCluster('eks') }, 'general-bbbbb');
  const scan = (context: string) =>
    run(process.execPath, [join(root, 'dist/cli.js'), 'scan', '--context', context, '-o', 'json'], {
      cwd: root,
      env: isolatedEnv(sandbox.env),
    });
  const onEks = await scan('eks');
  expect(JSON.parse(onEks.stdout)).toMatchObject({ complete: true, target: { cloud: { side: 'aws' } } });
  expect(onEks.stderr).not.toContain('Warning');

  const chunks = join(root, 'dist/chunks');
  for (const name of readdirSync(chunks)) {
    if (AWS_SDK.test(readFileSync(join(chunks, name), 'utf8'))) rmSync(join(chunks, name));
  }
  expect(readFileSync(join(root, 'dist/cli.js'), 'utf8')).not.toMatch(AWS_SDK);
  expect(JSON.parse((await scan('demo-aks')).stdout)).toMatchObject({
    complete: true,
    target: { cloud: { side: 'azure' } },
  });
  await expect(scan('eks')).rejects.toMatchObject({ stderr: expect.stringContaining('Cannot find module') });
});
