import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import { enis } from '../../src/providers/aws/descriptors/eni.ts';
import { instances } from '../../src/providers/aws/descriptors/instance.ts';
import { volumes } from '../../src/providers/aws/descriptors/volume.ts';
import { cniEni, csiVolume, EKS, karpenterInstance, startDemo } from '../../src/sandbox/index.ts';
import { openSession, scratchFolder } from '../support/session.ts';

const verdicts = ({ resources }: ScanReport) =>
  Object.fromEntries(
    resources
      .filter(({ kind }) => ['aws-instance', 'aws-eni', 'aws-volume'].includes(kind))
      .map(({ id, verdict }) => [id, verdict]),
  );

test('the output of aws ec2 describe-* and kubectl gives the verdicts of a live scan', async () => {
  const demo = await startDemo();
  onTestFinished(() => demo.close());
  const cluster = demo.clusters[EKS.context]!;
  const live = (await (await openSession(demo.env, { context: EKS.context })).scan()).report;

  const folder = scratchFolder();
  const save = (name: string, value: object) =>
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(value, null, 4));
  for (const type of ['instance', 'eni', 'volume'] as const) save(type, demo.aws.dump(type));
  save('cluster', { apiVersion: 'v1', kind: 'List', items: cluster.list() });
  const offline = (await (await openSession({}, { from: [folder] })).scan()).report;

  expect(offline.target.cloud).toEqual(live.target.cloud);
  expect(verdicts(offline)).toEqual(verdicts(live));
});

test('each source recognises its own objects, and not those that only mention one', () => {
  const objects = [
    karpenterInstance('a'),
    cniEni('a'),
    csiVolume('a'),
    { SnapshotId: 'snap-1', VolumeId: 'vol-1', State: 'completed' },
    { AllocationId: 'eipalloc-1', InstanceId: 'i-1', NetworkInterfaceId: 'eni-1' },
  ];
  expect([instances, enis, volumes].map((source) => objects.filter(source.recognises))).toEqual(
    objects.slice(0, 3).map((object) => [object]),
  );
});
