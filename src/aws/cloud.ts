import type { Cloud } from '../engine/cloud.ts';
import { awsEni } from './kinds/eni.ts';
import { awsInstance } from './kinds/instance.ts';
import { awsVolume } from './kinds/volume.ts';
import { awsMachines } from './machines.ts';
import { AWS_PRICES } from './prices.ts';
import { chooseRegion, recognises, runsIn, scopeOfFiles } from './scope.ts';
import { AWS_SIDE } from './sources.ts';

export const aws: Cloud = {
  side: AWS_SIDE,
  title: 'AWS',
  accountNoun: 'Account',
  groupNoun: 'Region',
  kinds: [awsEni, awsInstance, awsVolume],
  prices: AWS_PRICES,
  machines: awsMachines,
  findsRetired: true,
  recognises,
  runsIn,
  scopeOfFiles,
  async connect(request) {
    const region = chooseRegion(request);
    const { connectEc2 } = await import('./client/connect.ts');
    return connectEc2(region, request);
  },
};
