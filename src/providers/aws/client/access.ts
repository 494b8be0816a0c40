import type { AccessCheck } from '../../cloud.ts';
import type { Kind } from '../../../engine/model/kind.ts';
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import { clusterNamesOf, CNI_INSTANCE_TAG, isPersistent, NODE_POOL_TAG, tagsOf } from '../marks.ts';
import { AWS_SIDE, type Ec2Resource, type Ec2Source, type Ec2Type } from '../sources.ts';
import { CALLS } from './calls.ts';
import type { Ec2 } from './ec2.ts';
import { AwsError } from './failures.ts';

interface Probe {
  /** Selects resources that even a real delete could not harm. */
  harmless: { Name: string; Values: string[] };
  madeUpId: string;
}

const PROBES: Record<Ec2Type, Probe> = {
  instance: { harmless: { Name: 'instance-state-name', Values: ['terminated'] }, madeUpId: 'i-00000000000000000' },
  'network-interface': { harmless: { Name: 'status', Values: ['in-use'] }, madeUpId: 'eni-00000000000000000' },
  volume: { harmless: { Name: 'status', Values: ['in-use'] }, madeUpId: 'vol-00000000000000000' },
};

/** Asks EC2 with `DryRun`, which checks the permission and does nothing else. */
export async function checkAccess(
  ec2: Ec2,
  clusterNames: readonly string[],
  kinds: readonly Kind[],
  signal?: AbortSignal,
): Promise<AccessCheck[]> {
  const checks = kinds
    .filter((kind) => kind.candidates.side === AWS_SIDE)
    .map(async ({ name, plural, candidates }) => {
      const source = candidates as Ec2Source<Ec2Resource>;
      const { actions } = CALLS[source.type];
      const read = await tryDryRun(actions.describe, ec2.describe(source.type, { DryRun: true }, signal));
      const deletion =
        read.status === 'ok'
          ? await tryDelete(ec2, source, clusterNames, signal)
          : { status: 'unknown' as const, found: 'It was not tried, because the read did not pass.', fix: read.fix };
      return [
        { side: AWS_SIDE, check: `Read ${plural}`, ...read },
        { side: AWS_SIDE, check: `Delete ${plural}`, deletes: name, ...deletion },
      ];
    });
  return (await Promise.all(checks)).flat();
}

type Finding = Pick<AccessCheck, 'status' | 'found' | 'fix'>;

/** A policy may be limited by tags, so only a refusal for one of the cluster's own resources is conclusive. */
async function tryDelete(
  ec2: Ec2,
  source: Ec2Source<Ec2Resource>,
  clusterNames: readonly string[],
  signal?: AbortSignal,
): Promise<Finding> {
  const { type } = source;
  const { actions, pageSize } = CALLS[type];
  const query = { Filters: [PROBES[type].harmless], MaxResults: pageSize };
  const page = await ec2.describe(type, query, signal).catch(() => ({ items: [] }));
  const sample = new ReadingBuilder(source)
    .add(page.items)
    .items.find(
      (resource) => isControllers(resource) && clusterNamesOf(resource).some((name) => clusterNames.includes(name)),
    );

  const request = { id: sample?.id ?? PROBES[type].madeUpId, DryRun: true };
  const finding = await tryDryRun(actions.remove, ec2.remove(type, request, signal));
  if (sample || finding.status === 'ok') return finding;
  const found = `The cluster has nothing that ${actions.remove} is safe to try on, and a made-up id did not pass, as with any policy that is limited by tags.`;
  return { status: 'unknown', found, fix: 'Compare your permissions with deploy/aws/sweeper-policy.json.' };
}

/** Whether it has the tags that a policy for Flotsam would be limited to. */
function isControllers(resource: Ec2Resource): boolean {
  const tags = tagsOf(resource);
  if ('VolumeId' in resource) return isPersistent(tags);
  return ('InstanceId' in resource ? NODE_POOL_TAG : CNI_INSTANCE_TAG) in tags;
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
