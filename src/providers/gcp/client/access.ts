import * as z from 'zod';
import type { AccessCheck } from '../../cloud.ts';
import { sourcesOf, type Kind } from '../../../engine/model/kind.ts';
import type { Gateway } from '../../../engine/model/ports.ts';
import { gapOf, seenItems, type Reading } from '../../../engine/model/source.ts';
import { backendServices, GCP_SIDE, negs, type ComputeSource, type Neg } from '../compute.ts';
import type { GcpConnection } from './transport.ts';

const DELETE_PERMISSION = 'compute.networkEndpointGroups.delete';

const grantedSchema = z.object({ permissions: z.string().array().default([]) });

/** Reads are tried, and the delete is asked about. Both stay on Compute Engine's own origin. */
export async function checkAccess(
  { gateway, transport }: { gateway: Gateway; transport: GcpConnection },
  kinds: readonly Kind[],
  signal?: AbortSignal,
): Promise<AccessCheck[]> {
  const deleting = kinds.filter((kind) => !kind.isRepair && sourcesOf([kind]).includes(negs));
  if (deleting.length === 0) return [];
  const [negReading, backendReading] = await Promise.all([
    gateway.list(negs, { signal }),
    gateway.list(backendServices, { signal }),
  ]);
  const sample = seenItems(negReading).find(({ address }) => address.zone);
  const deletion = await askAboutDelete(transport, sample, signal);
  return [
    checkRead('List NEGs', negs, negReading),
    checkRead('List backend services', backendServices, backendReading),
    ...deleting.map((kind) => ({
      side: GCP_SIDE,
      check: kind.candidates === negs ? 'Delete NEGs' : `Delete the NEGs of ${kind.plural}`,
      deletes: kind.name,
      ...deletion,
    })),
  ];
}

function checkRead(check: string, { permissions }: ComputeSource, reading: Reading): AccessCheck {
  const gap = gapOf(reading);
  if (!gap) return { side: GCP_SIDE, check, status: 'ok', found: 'Every zone and region could be listed.' };
  if (reading.status !== 'forbidden')
    return { side: GCP_SIDE, check, status: 'unknown', found: gap.error, fix: gap.fix };
  const fix = `Enable the Compute Engine API and grant ${permissions.join(' and ')}, as in deploy/gcp/scanner.yaml.`;
  return { side: GCP_SIDE, check, status: 'denied', found: gap.error, fix };
}

async function askAboutDelete(
  transport: GcpConnection,
  sample: Neg | undefined,
  signal?: AbortSignal,
): Promise<Pick<AccessCheck, 'status' | 'found' | 'fix'>> {
  if (!sample) return { status: 'unknown', found: 'Compute Engine answers this only for a NEG, and none was listed.' };
  const path = `${sample.id}/testIamPermissions`;
  const reply = await transport.read({ method: 'POST', path, body: { permissions: [DELETE_PERMISSION] }, signal });
  if (!reply.ok) return { status: 'unknown', found: reply.error, fix: reply.fix };
  const granted = grantedSchema.safeParse(reply.body).data?.permissions;
  if (!granted) return { status: 'unknown', found: 'The reply held no list of permissions.' };
  if (granted.includes(DELETE_PERMISSION)) return { status: 'ok', found: `You have ${DELETE_PERMISSION}.` };
  return { status: 'denied', found: `You lack ${DELETE_PERMISSION}.`, fix: 'Grant it, as in deploy/gcp/sweeper.yaml.' };
}
