import { seenItems } from '../../engine/model/source.ts';
import type { Cloud } from '../cloud.ts';
import { GCP_SIDE } from './descriptor.ts';
import { disks } from './disk/descriptor.ts';
import { bearsIdOf } from './disk/marks.ts';
import { DISK_PRICES } from './disk/prices.ts';
import { gceDisk } from './disk/rule.ts';
import { reviseLoadBalancerFiles } from './load-balancer/files.ts';
import { loadBalancerFindings } from './load-balancer/findings.ts';
import { clustersOfLoadBalancers } from './load-balancer/identity.ts';
import { LOAD_BALANCER_KINDS } from './load-balancer/kinds.ts';
import { loadBalancerPrices } from './load-balancer/prices.ts';
import { negs } from './neg/descriptor.ts';
import { FINDING_SOURCES, negFindings } from './neg/findings/all.ts';
import { describedCluster } from './neg/ownership.ts';
import { projectsOfNodes } from './neg/project.ts';
import { gceNeg } from './neg/rules/gce-neg.ts';
import { negFinalizerRepair } from './neg/rules/neg-finalizer.ts';
import { svcneg } from './neg/rules/svcneg.ts';
import { findScope, projectsOfCluster, recognises, scopeOfFiles } from './scope.ts';
import { gcpAlias } from './teardown/context.ts';
import { beyondNodeTag } from './teardown/coverage.ts';
import { gcpTeardown } from './teardown/teardown.ts';

export const gcp: Cloud = {
  side: GCP_SIDE,
  title: 'Google Cloud',
  accountNoun: 'Project',
  kinds: [svcneg, gceNeg, ...LOAD_BALANCER_KINDS, gceDisk],
  neverExamined: ["Gateways' load balancers", 'snapshots', 'instances', 'DNS records'],
  scopeOptions: ['project'],
  prices: [loadBalancerPrices, ...DISK_PRICES],
  lifecycle: {
    sources: FINDING_SOURCES,
    findings: (scan, subject) => [...negFindings(scan, subject), ...loadBalancerFindings(scan, subject)],
    repairs: [negFinalizerRepair],
  },
  findsRetired: true,
  teardown: gcpTeardown,
  alias: gcpAlias,
  beyondRetiredId: beyondNodeTag,
  clustersNamed: (facts, retired) => [
    ...seenItems(facts.read(negs)).flatMap((neg) => describedCluster(neg) ?? []),
    ...clustersOfLoadBalancers(facts, retired),
    ...(seenItems(facts.read(disks)).some((disk) => bearsIdOf(retired, disk)) ? [retired] : []),
  ],
  recognises,
  recognisesCluster: async (cluster, signal) => (await projectsOfCluster(cluster, signal)).length > 0,
  runsIn: (providerId, { account }) => projectsOfNodes([providerId]).includes(account),
  reviseFiles: reviseLoadBalancerFiles,
  scopeOfFiles,
  async connect(request) {
    const scope = await findScope(request);
    const { connectCompute } = await import('./client/connect.ts');
    return connectCompute(scope, request);
  },
};
