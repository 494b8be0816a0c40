import * as z from 'zod';
import { groupBy } from '../../../common/collections.ts';
import { joined } from '../../../common/text.ts';
import type { AccessCheck } from '../../../engine/model/access.ts';
import { sourcesOf, type Kind } from '../../../engine/model/kind.ts';
import { gapOf, seenItems, type Reading } from '../../../engine/model/source.ts';
import type { Gateway } from '../../../engine/sweep/gateway.ts';
import { permissionAt, permissionsTo } from '../collection.ts';
import { GCP_SIDE, type ComputeDescriptor, type ComputeResource } from '../descriptor.ts';
import { instances } from '../load-balancer/sources.ts';
import { negs } from '../neg/descriptor.ts';
import { svcneg } from '../neg/rules/svcneg.ts';
import type { GcpConnection } from './connection.ts';

const grantedSchema = z.object({ permissions: z.string().array().default([]) });

/** Reads are tried, and deletes are asked about. Both stay on Compute Engine's own origin. */
export async function checkAccess(
  { gateway, connection, project }: { gateway: Gateway; connection: GcpConnection; project: string },
  kinds: readonly Kind[],
  signal?: AbortSignal,
): Promise<AccessCheck[]> {
  const judging = kinds.filter((kind) => !kind.isRepair);
  const sources = sourcesOf(judging).filter(({ side }) => side === GCP_SIDE) as ComputeDescriptor[];
  const checks = await Promise.all(
    sources
      .toSorted((left, right) => left.stage - right.stage)
      .map(async (source) => {
        const reading = await gateway.list(source, { signal });
        const deleters = judging.filter((kind) => deletesFrom(kind, source));
        const own = seenItems(reading).filter(({ address }) => address.project === project);
        const deletion = deleters.length > 0 && (await askAboutDelete(connection, source, own, signal));
        const deletes = deleters.flatMap((kind) => {
          const check =
            kind.candidates === source ? `Delete ${source.plural}` : `Delete the ${source.plural} of ${kind.plural}`;
          return deletion ? { side: GCP_SIDE, check, deletes: kind.name, ...deletion } : [];
        });
        const [sample] = deleters.some((kind) => kind.canBackUp) ? seenItems(reading) : [];
        const snapshots = sample ? [await checkSnapshot(connection, sample, signal)] : [];
        return { read: checkRead(source, reading), deletes: [...deletes, ...snapshots] };
      }),
  );
  const isHelped = judging.some(({ binding }) => binding?.helpedBy?.includes(instances));
  const helping = isHelped ? [checkInstances(await gateway.list(instances, { signal }))] : [];
  return [...checks.map(({ read }) => read), ...helping, ...checks.flatMap(({ deletes }) => deletes)];
}

/** They only add proof, so being without them is no denial. */
function checkInstances(reading: Reading): AccessCheck {
  const check = checkRead(instances, reading);
  const found = `${check.found} Without them, more load balancers need review.`;
  return check.status === 'ok' ? check : { ...check, status: 'unknown', found };
}

/** A record in the cluster is deleted together with what it records. */
function deletesFrom(kind: Kind, source: ComputeDescriptor): boolean {
  return kind.candidates === source || (kind === svcneg && source === negs);
}

function checkRead({ plural, collections }: ComputeDescriptor, reading: Reading): AccessCheck {
  const heading = { side: GCP_SIDE, check: `List ${plural}` };
  const gap = gapOf(reading);
  if (!gap) return { ...heading, status: 'ok', found: 'Every zone and region could be listed.' };
  if (reading.status !== 'forbidden') return { ...heading, status: 'unknown', found: gap.error, fix: gap.fix };
  const fix = `Enable the Compute Engine API and grant ${permissionsTo('list', collections).join(' and ')}, as in deploy/gcp/scanner.yaml.`;
  return { ...heading, status: 'denied', found: gap.error, fix };
}

type Answer = Pick<AccessCheck, 'status' | 'found' | 'fix'>;

/** One type takes another permission where it is regional, so one of each sort that exists is asked about. */
async function askAboutDelete(
  connection: GcpConnection,
  { collections }: ComputeDescriptor,
  resources: readonly ComputeResource[],
  signal?: AbortSignal,
): Promise<Answer> {
  const samples = groupBy(resources, ({ address }) => permissionAt('delete', collections, address));
  const answers = await Promise.all(
    [...samples].map(([permission, [sample]]) => askAbout(connection, permission, sample, signal)),
  );
  if (answers.length === 0)
    return { status: 'unknown', found: 'Compute Engine answers this only for one that exists, and none was listed.' };
  const worst = answers.find(({ status }) => status === 'denied') ?? answers.find(({ status }) => status === 'unknown');
  return worst ?? { status: 'ok', found: `You have ${joined([...samples.keys()])}.` };
}

/** Never `denied`, since a delete needs no snapshot. Only the disk's half of the right can be asked about. */
async function checkSnapshot(
  connection: GcpConnection,
  disk: ComputeResource,
  signal?: AbortSignal,
): Promise<AccessCheck> {
  const answer = await askAbout(connection, 'compute.disks.createSnapshot', disk, signal);
  return { side: GCP_SIDE, check: 'Snapshot disks', ...answer, status: answer.status === 'ok' ? 'ok' : 'unknown' };
}

async function askAbout(
  connection: GcpConnection,
  permission: string,
  sample: ComputeResource,
  signal?: AbortSignal,
): Promise<Answer> {
  const path = `${sample.id}/testIamPermissions`;
  const reply = await connection.read({ method: 'POST', path, body: { permissions: [permission] }, signal });
  if (!reply.ok && reply.status === 404)
    return { status: 'unknown', found: `Compute Engine cannot be asked about ${permission}.` };
  if (!reply.ok) return { status: 'unknown', found: reply.error, fix: reply.fix };
  const granted = grantedSchema.safeParse(reply.body).data?.permissions;
  if (!granted) return { status: 'unknown', found: 'The reply held no list of permissions.' };
  if (granted.includes(permission)) return { status: 'ok', found: `You have ${permission}.` };
  return { status: 'denied', found: `You lack ${permission}.`, fix: 'Grant it, as in deploy/gcp/sweeper.yaml.' };
}
