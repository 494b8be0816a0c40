import { matchResources } from '../../src/app/scan/select.ts';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import { planTargeted, type Plan } from '../../src/engine/sweep/plan.ts';
import { gcp as gcpCloud } from '../../src/providers/gcp/cloud.ts';
import { GKE } from '../../src/sandbox/gcp/resources.ts';
import { makeGke, negGroup, SVCNEGS, type NegGroupOptions } from '../../src/sandbox/index.ts';
import { clusterData, judgeObjects } from '../support/rules.ts';
import { emptySandbox, isolatedEnv, openSession, scanAndPlan } from '../support/session.ts';

export const WEB = { namespace: 'shop', service: 'web' };
export const NEG_FINALIZER = 'networking.gke.io/neg-finalizer';

export type World = Awaited<ReturnType<typeof gke>>;

/** An empty GKE cluster and its project. Each verb opens a new session, as each run of the CLI does. */
export async function gke() {
  const sandbox = await emptySandbox();
  const { cluster, gcp } = sandbox;
  makeGke(cluster);
  const env = isolatedEnv(sandbox.env);
  const open = (options?: ConnectOptions) => openSession(env, options);
  /** The live Node's Lease is judged too, and is left out. */
  const scan = async (options?: ConnectOptions) => {
    const { report } = await (await open(options)).scan();
    return { ...report, resources: report.resources.filter(({ kind }) => kind !== 'node-lease') };
  };
  const plan = async (options?: ConnectOptions) => scanAndPlan(await open(options));
  const group = (options: Partial<NegGroupOptions> = {}) => negGroup(cluster.uid, { ...WEB, ...options });

  /** Every write to a NEG or a record, in order. */
  const writes: string[] = [];
  const hooks = new Map<number, () => unknown>();
  const log = (write: string) => hooks.get(writes.push(write))?.();
  gcp.traffic.after({ method: 'DELETE' }, () => log('DELETE neg'));
  cluster.traffic.after({ path: SVCNEGS, when: ({ method }) => method !== 'GET' }, ({ method }) =>
    log(`${method} record`),
  );

  return {
    sandbox,
    cluster,
    gcp,
    writes,
    open,
    scan,
    plan,
    group,
    afterWrite: (count: number, hook: () => unknown) => void hooks.set(count, hook),
    /** Adds a record and its NEGs, and not their Service. */
    plant(options?: Partial<NegGroupOptions>) {
      const planted = group(options);
      gcp.put(...planted.negs);
      cluster.put(planted.record);
      return planted;
    },
    /** The distinct verdicts of NEGs and records, sorted. */
    verdicts: async (options?: ConnectOptions) =>
      [...new Set((await scan(options)).resources.map(({ verdict }) => verdict))].sort(),
    /** The same by the rules alone, with no request. */
    async rulings() {
      const data = clusterData(cluster, { side: 'gcp', account: GKE.project });
      const { resources } = await judgeObjects({
        ...data,
        kinds: gcpCloud.kinds,
        objects: [...data.objects, ...gcp.list()],
      });
      return [...new Set(resources.map(({ verdict }) => verdict))].sort();
    },
    dryRun: async () => (await (await open()).dryRun(await plan(), { approval: {} })).results,
    sweep: async (given?: Plan, options?: ConnectOptions, signal?: AbortSignal) =>
      (await (await open(options)).apply(given ?? (await plan(options)), { approval: {}, signal })).results,
    async deleteByName(name: string, options?: ConnectOptions) {
      const report = await scan(options);
      const targeted = planTargeted(report, matchResources(report, name));
      return (await (await open(options)).apply(targeted, { approval: { confirmedNames: [name] } })).results;
    },
  };
}
