import { sourcesOf } from '../../engine/model/kind.ts';
import { seenItems } from '../../engine/model/source.ts';
import type { Cloud } from '../cloud.ts';
import { namesOn } from './binding.ts';
import { AWS_SIDE, type Ec2Descriptor } from './descriptors/descriptor.ts';
import { instances } from './descriptors/instance.ts';
import { doubtHiddenInstances } from './files.ts';
import { awsMachines } from './machines.ts';
import { AWS_PRICES } from './prices.ts';
import { awsEni } from './rules/eni.ts';
import { awsInstance } from './rules/instance.ts';
import { awsVolume } from './rules/volume.ts';
import { chooseRegion, recognises, runsIn, scopeOfResources } from './scope.ts';

const KINDS = [awsEni, awsInstance, awsVolume];

/** Every list that the kinds read from EC2. */
export const EC2_DESCRIPTORS = sourcesOf(KINDS).filter(({ side }) => side === AWS_SIDE) as Ec2Descriptor[];

export const aws: Cloud = {
  side: AWS_SIDE,
  title: 'AWS',
  accountNoun: 'Account',
  groupNoun: 'Region',
  kinds: KINDS,
  neverExamined: ['load balancers', 'target groups', 'security groups', 'Elastic IPs', 'snapshots', 'DNS records'],
  scopeOptions: ['region'],
  prices: AWS_PRICES,
  machines: awsMachines,
  findsRetired: true,
  clustersNamed: (facts) => namesOn(EC2_DESCRIPTORS.flatMap((source) => seenItems(facts.read(source)))),
  recognises,
  runsIn,
  scopeOfFiles: (hints, read) =>
    scopeOfResources(
      hints,
      seenItems(read(instances)),
      EC2_DESCRIPTORS.flatMap((source) => seenItems(read(source))),
    ),
  reviseFiles: doubtHiddenInstances,
  async connect(request) {
    const region = chooseRegion(request);
    const { connectAws } = await import('./client/connect.ts');
    return connectAws(region, request);
  },
};
