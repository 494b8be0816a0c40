import { expect, test } from 'vitest';
import { addEksMachine } from '../../src/sandbox/aws/machines.ts';
import { makeGke } from '../../src/sandbox/gcp/gke.ts';
import { commandLine, leakyCluster } from './support.ts';

const LINE =
  /^(GET|POST|PUT|PATCH|DELETE) https?:\/\/127\.0\.0\.1:\d+\/[^\s?]*( \w+( \(DryRun\))?)? \d{3} \d+ ms( request id \S+)?$/;
const requestsIn = (stderr: string) => stderr.split('\n').filter((line) => /^[A-Z]+ http/.test(line));

test('every request to the cluster and to each cloud is one line on stderr, and no secret is', async () => {
  const { sandbox, cluster, azure, run } = await leakyCluster(1);
  const eks = await sandbox.addCluster('eks');
  addEksMachine({ aws: sandbox.aws, cluster: eks }, 'general-bbbbb');
  const gke = await sandbox.addCluster('gke');
  makeGke(gke);

  let lines: string[] = [];
  for (const context of sandbox.contexts) {
    const { stdout, stderr } = await run(['sweep', '--yes', '-v', '--context', context, '-o', 'json']);
    expect(JSON.parse(stdout).version).toBe(1);
    const secrets = [
      ...Object.entries(sandbox.env).flatMap(([name, value]) => (/TOKEN|KEY_ID/.test(name) ? value : [])),
      cluster.token,
      eks.token,
      gke.token,
    ];
    for (const secret of secrets) expect(stderr).not.toContain(secret);
    lines = [...lines, ...requestsIn(stderr)];
  }
  for (const line of lines) expect(line).toMatch(LINE);
  for (const { url, traffic } of [cluster, eks, gke, azure, sandbox.aws, sandbox.gcp]) {
    expect(traffic.requests().length).toBeGreaterThan(0);
    expect(lines.filter((line) => line.includes(`${url}/`))).toHaveLength(traffic.requests().length);
  }
  expect(lines.join('\n')).toMatch(/^DELETE \S+networkInterfaces\/aks-general-00000 20\d /m);
  expect(lines.join('\n')).toMatch(/^POST \S+ DescribeInstances 200 /m);
  expect(requestsIn((await run(['scan'])).stderr)).toEqual([]);
});

test('a line has the id that the service gave, or says that no reply came', async () => {
  const { azure, cluster, run } = await leakyCluster(0);
  azure.traffic.fail({ path: 'networkInterfaces' }, { status: 403, headers: { 'x-ms-request-id': 'arm-1' } });
  cluster.traffic.fail({ path: 'leases' }, { status: 403, headers: { 'audit-id': 'audit-1' } });
  cluster.traffic.dropReply({ path: 'services', times: 1 });
  const { stderr } = await run(['scan', '--verbose']);
  expect(stderr).toMatch(/networkInterfaces 403 \d+ ms request id arm-1$/m);
  expect(stderr).toMatch(/leases 403 \d+ ms request id audit-1$/m);
  expect(stderr).toMatch(/services no reply \(ECONNRESET\) \d+ ms$/m);
});

test("AWS's test of a permission does not read as a delete", async () => {
  const { stderr } = await commandLine().run(['doctor', '-v', '--demo', '--context', 'demo-eks']);
  const writes = requestsIn(stderr).filter((line) => /Delete|Terminate/.test(line));
  expect(writes.length).toBeGreaterThan(0);
  for (const line of writes) expect(line).toContain(' (DryRun) ');
});
