import type { Cloud } from '../engine/cloud.ts';
import { GCP_SIDE } from './compute.ts';
import { FINDING_SOURCES, negFindings } from './findings/all.ts';
import { gceNeg } from './kinds/gce-neg.ts';
import { negFinalizerRepair } from './kinds/neg-finalizer.ts';
import { svcneg } from './kinds/svcneg.ts';
import { projectsOfNodes } from './project.ts';
import { findScope, projectsOfCluster, recognises, scopeOfFiles } from './scope.ts';

export const gcp: Cloud = {
  side: GCP_SIDE,
  title: 'Google Cloud',
  accountNoun: 'Project',
  kinds: [svcneg, gceNeg],
  // NEGs cost nothing. What they hold is a network or a namespace.
  prices: [],
  lifecycle: { sources: FINDING_SOURCES, findings: negFindings, repairs: [negFinalizerRepair] },
  findsRetired: true,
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
