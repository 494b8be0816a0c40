import type { Cloud } from '../engine/cloud.ts';
import { GCP_SIDE } from './compute.ts';
import { gceNeg } from './kinds/gce-neg.ts';
import { svcneg } from './kinds/svcneg.ts';
import { findScope, recognises, scopeOfFiles } from './scope.ts';

export const gcp: Cloud = {
  side: GCP_SIDE,
  title: 'Google Cloud',
  accountNoun: 'Project',
  kinds: [svcneg, gceNeg],
  // NEGs cost nothing. What they hold is a network or a namespace.
  prices: [],
  recognises,
  scopeOfFiles,
  async connect(request) {
    const scope = await findScope(request);
    const { connectCompute } = await import('./client/connect.ts');
    return connectCompute(scope, request);
  },
};
