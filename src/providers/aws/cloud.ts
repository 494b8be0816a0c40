import { seenItems } from '../../engine/model/source.ts';
import type { Cloud } from '../cloud.ts';
import { namesOn } from './binding.ts';
import { EC2_DESCRIPTORS } from './descriptors/all.ts';
import { AWS_SIDE } from './descriptors/descriptor.ts';
import { doubtHiddenInstances } from './files.ts';
import { awsMachines } from './machines.ts';
import { AWS_PRICES } from './prices.ts';
import { awsEni } from './rules/eni.ts';
import { awsInstance } from './rules/instance.ts';
import { awsVolume } from './rules/volume.ts';
import { chooseRegion, recognises, runsIn, scopeOfFiles } from './scope.ts';

export const aws: Cloud = {
  side: AWS_SIDE,
  title: 'AWS',
  accountNoun: 'Account',
  groupNoun: 'Region',
  kinds: [awsEni, awsInstance, awsVolume],
  neverExamined: ['load balancers', 'target groups', 'security groups', 'Elastic IPs', 'snapshots', 'DNS records'],
  scopeOptions: ['region'],
  prices: AWS_PRICES,
  machines: awsMachines,
  findsRetired: true,
  clustersNamed: (facts) => namesOn(EC2_DESCRIPTORS.flatMap((source) => seenItems(facts.read(source)))),
  recognises,
  runsIn,
  scopeOfFiles,
  reviseFiles: doubtHiddenInstances,
  async connect(request) {
    const region = chooseRegion(request);
    const { connectAws } = await import('./client/connect.ts');
    return connectAws(region, request);
  },
};
