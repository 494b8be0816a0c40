import type { Timeline } from '../../src/lifecycle/diagnosis.ts';

export type Lane = Timeline['events'][number]['lane'];

export const LANE_TITLES = {
  claim: 'Claim',
  instance: 'Instance',
  nic: 'NIC',
  node: 'Node',
  lease: 'Lease',
} satisfies Record<Lane, string>;
