// The demo's 435 NICs under Resource Manager's read and delete buckets, with the cluster on a real API server.
import { startDemo } from '../../src/sandbox/index.ts';
import { startKubernetes } from '../../test/real/support/kubernetes.ts';
import { record, runFlotsam, seconds } from './measure.ts';

/** 200 deletes at once, then 10 a second. */
const FLOOR_MS = 23_500;

const [demo, kubernetes] = await Promise.all([startDemo(), startKubernetes()]);
try {
  await kubernetes.load(demo.cluster);
  const before = demo.azure.names('nic').length;
  const { ms } = await runFlotsam(['sweep', '--kind', 'azure-nic', '--yes'], { ...demo.env, ...kubernetes.env });
  const deleted = before - demo.azure.names('nic').length;
  const { throttledCount } = demo.azure;
  record(`Sweep of ${deleted} NICs, with its scan`, `${seconds(ms)}, ${throttledCount} throttled`, {
    text: `435 in at most ${seconds(1.5 * FLOOR_MS)}, with no 429`,
    holds: deleted === 435 && ms <= 1.5 * FLOOR_MS && throttledCount === 0,
  });
} finally {
  await Promise.all([demo.close(), kubernetes.close()]);
}
