import { isoTime } from '../../src/common/time.ts';
import type { SubnetsReport } from '../../src/report/subnet-documents.ts';

const READ_AT = Date.parse('2027-01-01T00:00:00Z');

export interface SubnetState {
  isFull?: boolean;
  fullInMs?: number;
  isUnread?: boolean;
  limitsGap?: { error: string };
}

/** One subnet, named `a`, as read at midnight. */
export function subnetsWith({ isFull, fullInMs, isUnread, limitsGap }: SubnetState): SubnetsReport {
  const room = {
    status: 'read',
    size: 1000,
    limits: [],
    limitsGap,
    ...(isFull ? { free: 40, nodesThatFit: 0, pressure: { cause: 'sizing' } } : { free: 600, nodesThatFit: 20 }),
    trend: fullInMs && { fullAt: isoTime(READ_AT + fullInMs) },
  };
  const subnet = { id: '/subnets/a', name: 'a', ...(isUnread ? { status: 'unknown' } : room) };
  return { readAt: isoTime(READ_AT), subnets: [subnet] } as SubnetsReport;
}
