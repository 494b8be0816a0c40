import * as z from 'zod';
import type { AccessCheck } from '../../../engine/model/access.ts';
import { sourcesOf, type Kind } from '../../../engine/model/kind.ts';
import { gapOf, seenItems, type Reading } from '../../../engine/model/source.ts';
import type { Gateway } from '../../../engine/sweep/gateway.ts';
import { GCP_SIDE, type ComputeDescriptor, type ComputeResource } from '../descriptor.ts';
import type { GcpConnection } from './connection.ts';

const grantedSchema = z.object({ permissions: z.string().array().default([]) });

/** Reads are tried, and deletes are asked about. Both stay on Compute Engine's own origin. */
export async function checkAccess(
  { gateway, connection }: { gateway: Gateway; connection: GcpConnection },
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
        const { plural, permissions } = source;
        const deletion =
          permissions.remove && (await askAboutDelete(connection, permissions.remove, seenItems(reading), signal));
        const deletes = judging.flatMap((kind) => {
          const check = kind.candidates === source ? `Delete ${plural}` : `Delete the ${plural} of ${kind.plural}`;
          return deletion && sourcesOf([kind]).includes(source)
            ? { side: GCP_SIDE, check, deletes: kind.name, ...deletion }
            : [];
        });
        return { read: checkRead(source, reading), deletes };
      }),
  );
  return [...checks.map(({ read }) => read), ...checks.flatMap(({ deletes }) => deletes)];
}

function checkRead({ plural, permissions }: ComputeDescriptor, reading: Reading): AccessCheck {
  const heading = { side: GCP_SIDE, check: `List ${plural}` };
  const gap = gapOf(reading);
  if (!gap) return { ...heading, status: 'ok', found: 'Every zone and region could be listed.' };
  if (reading.status !== 'forbidden') return { ...heading, status: 'unknown', found: gap.error, fix: gap.fix };
  const fix = `Enable the Compute Engine API and grant ${permissions.read.join(' and ')}, as in deploy/gcp/scanner.yaml.`;
  return { ...heading, status: 'denied', found: gap.error, fix };
}

async function askAboutDelete(
  connection: GcpConnection,
  permission: string,
  resources: readonly ComputeResource[],
  signal?: AbortSignal,
): Promise<Pick<AccessCheck, 'status' | 'found' | 'fix'>> {
  const sample = resources.find(({ address }) => address.zone);
  if (!sample)
    return { status: 'unknown', found: 'Compute Engine answers this only for one that exists, and none was listed.' };
  const path = `${sample.id}/testIamPermissions`;
  const reply = await connection.read({ method: 'POST', path, body: { permissions: [permission] }, signal });
  if (!reply.ok) return { status: 'unknown', found: reply.error, fix: reply.fix };
  const granted = grantedSchema.safeParse(reply.body).data?.permissions;
  if (!granted) return { status: 'unknown', found: 'The reply held no list of permissions.' };
  if (granted.includes(permission)) return { status: 'ok', found: `You have ${permission}.` };
  return { status: 'denied', found: `You lack ${permission}.`, fix: 'Grant it, as in deploy/gcp/sweeper.yaml.' };
}
