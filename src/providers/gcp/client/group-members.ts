import * as z from 'zod';
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import { onlyGap, type Gap, type Reading } from '../../../engine/model/source.ts';
import { groupMembers, instanceGroups } from '../load-balancer/sources.ts';
import type { GcpConnection } from './connection.ts';
import { listEverywhere, unexpectedReply } from './lists.ts';

/** A group holds at most 2,000 VMs. */
const MAX_PAGES = 20;

const pageSchema = z.object({
  kind: z.literal('compute#instanceGroupsListInstances'),
  items: z.object({ instance: z.string() }).array().default([]),
  nextPageToken: z.string().optional(),
});

/** The VMs of the groups that load balancers use. Node pools' groups are not asked about. */
export async function listGroupMembers(
  connection: GcpConnection,
  project: string,
  signal?: AbortSignal,
): Promise<Reading> {
  const groups = await listEverywhere(connection, project, instanceGroups, signal);
  if (groups.status !== 'ok') return groups.status === 'partial' ? { ...groups, found: [] } : groups;
  const asked = groups.items.filter(({ address }) => address.name.startsWith('k8s-ig'));
  const answers = await Promise.all(asked.map(({ id }) => membersOf(connection, id, signal)));
  const gap = answers.find((answer): answer is Gap => !Array.isArray(answer));
  if (gap) return { status: 'failed', ...gap };
  return new ReadingBuilder(groupMembers)
    .add(asked.map((group, index) => ({ ...group, instances: answers[index] })))
    .finish();
}

async function membersOf(connection: GcpConnection, id: string, signal?: AbortSignal): Promise<string[] | Gap> {
  const members: string[] = [];
  let pageToken: string | undefined;
  for (let pages = 0; pages < MAX_PAGES; pages++) {
    const reply = await connection.read({
      method: 'POST',
      path: `${id}/listInstances`,
      query: { pageToken },
      body: { instanceState: 'ALL' },
      signal,
    });
    if (!reply.ok) return onlyGap(reply);
    const { data: page, error } = pageSchema.safeParse(reply.body);
    if (!page) return unexpectedReply(error);
    members.push(...page.items.map(({ instance }) => instance));
    pageToken = page.nextPageToken;
    if (!pageToken) return members;
  }
  return { error: `The members of ${id} had not ended after ${MAX_PAGES} pages.`, fix: 'Try again later.' };
}
