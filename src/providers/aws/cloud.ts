import type { Cloud } from '../cloud.ts';
import { seenItems } from '../../engine/model/source.ts';
import { namesOn } from './binding.ts';
import { awsEni } from './rules/eni.ts';
import { awsInstance } from './rules/instance.ts';
import { awsVolume } from './rules/volume.ts';
import { awsMachines } from './machines.ts';
import { AWS_PRICES } from './prices.ts';
import { chooseRegion, recognises, runsIn, scopeOfFiles } from './scope.ts';
import { AWS_SIDE, enis, instances, volumes } from './sources.ts';

export const aws: Cloud = {
  side: AWS_SIDE,
  title: 'AWS',
  accountNoun: 'Account',
  groupNoun: 'Region',
  kinds: [awsEni, awsInstance, awsVolume],
  neverExamined: ['load balancers', 'target groups', 'security groups', 'Elastic IPs', 'snapshots', 'DNS records'],
  scopeFlags: '--region',
  prices: AWS_PRICES,
  machines: awsMachines,
  findsRetired: true,
  clustersNamed: (facts) =>
    namesOn([...seenItems(facts.read(instances)), ...seenItems(facts.read(enis)), ...seenItems(facts.read(volumes))]),
  recognises,
  runsIn,
  scopeOfFiles,
  async connect(request) {
    const region = chooseRegion(request);
    const { connectEc2 } = await import('./client/connect.ts');
    return connectEc2(region, request);
  },
};
