import { seenItems } from '../../engine/model/source.ts';
import type { Cloud } from '../cloud.ts';
import { GCP_SIDE } from './descriptor.ts';
import { negs } from './neg/descriptor.ts';
import { FINDING_SOURCES, negFindings } from './neg/findings/all.ts';
import { describedCluster } from './neg/ownership.ts';
import { projectsOfNodes } from './neg/project.ts';
import { gceNeg } from './neg/rules/gce-neg.ts';
import { negFinalizerRepair } from './neg/rules/neg-finalizer.ts';
import { svcneg } from './neg/rules/svcneg.ts';
import { findScope, projectsOfCluster, recognises, scopeOfFiles } from './scope.ts';

export const gcp: Cloud = {
  side: GCP_SIDE,
  title: 'Google Cloud',
  accountNoun: 'Project',
  kinds: [svcneg, gceNeg],
  neverExamined: [
    'load balancers',
    'forwarding rules',
    'backend services',
    'health checks',
    'firewall rules',
    'addresses',
    'disks',
    'instances',
    'DNS records',
  ],
  scopeOptions: ['project'],
  // NEGs cost nothing. What they hold is a network or a namespace.
  prices: [],
  lifecycle: { sources: FINDING_SOURCES, findings: negFindings, repairs: [negFinalizerRepair] },
  findsRetired: true,
  clustersNamed: (facts) => seenItems(facts.read(negs)).flatMap((neg) => describedCluster(neg) ?? []),
  recognises,
  recognisesCluster: async (cluster, signal) => (await projectsOfCluster(cluster, signal)).length > 0,
  runsIn: (providerId, { account }) => projectsOfNodes([providerId]).includes(account),
  scopeOfFiles,
  async connect(request) {
    const scope = await findScope(request);
    const { connectCompute } = await import('./client/connect.ts');
    return connectCompute(scope, request);
  },
};
