import type { TimelineData } from '../../src/protocol/panel-data.ts';

export type Lane = TimelineData['events'][number]['lane'];

export const LANE_TITLES = {
  claim: 'Claim',
  instance: 'Instance',
  nic: 'NIC',
  node: 'Node',
  lease: 'Lease',
} satisfies Record<Lane, string>;
