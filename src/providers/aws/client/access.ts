import type { AccessCheck } from '../../../engine/model/access.ts';
import type { Kind } from '../../../engine/model/kind.ts';
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import { AWS_SIDE, type Ec2Descriptor } from '../descriptors/descriptor.ts';
import { securityGroups } from '../descriptors/security-group.ts';
import { clusterNamesOf } from '../marks.ts';
import { permissionOf, type Ec2 } from './ec2.ts';
import { ELB_SOURCES } from './elb-reader.ts';
import { AwsError } from './failures.ts';
import { checkSnapshotAccess } from './snapshots.ts';

/** Asks EC2 with `DryRun`, which checks the permission and does nothing else. */
export async function checkAccess(
  ec2: Ec2,
  clusterNames: readonly string[],
  kinds: readonly Kind[],
  signal?: AbortSignal,
): Promise<AccessCheck[]> {
  const checks = kinds
    .filter((kind) => kind.candidates.side === AWS_SIDE && !ELB_SOURCES.includes(kind.candidates))
    .map(async ({ name, plural, candidates, canBackUp }) => {
      const source = candidates as Ec2Descriptor;

      const read = await tryDryRun(permissionOf(source.list), ec2.describe(source, { DryRun: true }, signal));
      const deletion =
        read.status === 'ok'
          ? await tryDelete(ec2, source, clusterNames, signal)
          : { status: 'unknown' as const, found: 'It was not tried, because the read did not pass.', fix: read.fix };
      return [
        { side: AWS_SIDE, check: `Read ${plural}`, ...read },
        { side: AWS_SIDE, check: `Delete ${plural}`, deletes: name, ...deletion },
        ...(canBackUp && read.status === 'ok' ? [await checkSnapshotAccess(ec2, signal)] : []),
      ];
    });
  return (await Promise.all(checks)).flat();
}

type Finding = Pick<AccessCheck, 'status' | 'found' | 'fix'>;

/** A policy may be limited by tags, so only a refusal for one of the cluster's own resources is conclusive. */
async function tryDelete(
  ec2: Ec2,
  source: Ec2Descriptor,
  clusterNames: readonly string[],
  signal?: AbortSignal,
): Promise<Finding> {
  const { list, remove, probe } = source;
  const query = { Filters: [probe.harmless], MaxResults: list.pageSize };
  const page = await ec2.describe(source, query, signal).catch(() => ({ items: [] }));
  const sample = new ReadingBuilder(source)
    .add(page.items)
    .items.find(
      (resource) =>
        probe.isControllers(resource.tags) && clusterNamesOf(resource).some((name) => clusterNames.includes(name)),
    );

  const request = { id: sample?.id ?? probe.madeUpId, DryRun: true };
  const finding = await tryDryRun(permissionOf(remove), ec2.remove(source, request, signal));
  if (sample || finding.status === 'ok') return finding;
  const found = `The cluster has nothing that ${permissionOf(remove)} is safe to try on, and a made-up id did not pass, as with any policy that is limited by tags.`;
  return {
    status: 'unknown',
    found,
    fix: `Compare your permissions with deploy/aws/${source === securityGroups ? 'load-balancer' : 'sweeper'}-policy.json.`,
  };
}

async function tryDryRun(action: string, call: Promise<unknown>): Promise<Finding> {
  try {
    await call;
    return { status: 'unknown', found: 'The endpoint ignores DryRun.', fix: 'Check AWS_ENDPOINT_URL.' };
  } catch (error) {
    if (!(error instanceof AwsError)) throw error;
    if (error.code === 'DryRunOperation') return { status: 'ok', found: `${action} is allowed.` };
    return { status: error.type === 'forbidden' ? 'denied' : 'unknown', found: error.gap.error, fix: error.gap.fix };
  }
}
