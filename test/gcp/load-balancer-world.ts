import type { ConnectOptions } from '../../src/common/connect-options.ts';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import { gcp as gcpCloud } from '../../src/providers/gcp/cloud.ts';
import { gkeIdentity } from '../../src/sandbox/gcp/identity.ts';
import type { GkeChain } from '../../src/sandbox/gcp/load-balancers.ts';
import { GKE, pathOf, type ComputeResource } from '../../src/sandbox/gcp/resources.ts';
import { merge, type JsonObject } from '../../src/sandbox/json.ts';
import { clusterData, judgeObjects } from '../support/rules.ts';
import { gke } from './world.ts';

export const SHOP = { namespace: 'shop', name: 'web' };
export const OTHER_UID = '0d9f6c1e-7b3a-4c55-9e21-5a8b7c6d4e3f';
export const ALL = { allKinds: true };

export type Balanced = Awaited<ReturnType<typeof balanced>>;

/** A GKE cluster whose Nodes have VMs, in a project that it shares with a neighbour. */
export async function balanced() {
  const world = await gke();
  const { cluster, gcp } = world;
  const ours = gkeIdentity(cluster.uid);
  const theirs = gkeIdentity(OTHER_UID, 'staging');
  gcp.put(...ours.vms, ...theirs.vms);
  return {
    ...world,
    ours,
    theirs,
    /** Adds a load balancer, and not its owner. */
    leak(chain: GkeChain) {
      gcp.put(...chain.all);
      return chain;
    },
    /** Applies a merge patch to what is stored. */
    edit(resource: ComputeResource, patch: JsonObject) {
      gcp.put(
        merge(
          gcp.list().find(({ selfLink }) => selfLink === resource.selfLink)!,
          patch,
        ),
      );
    },
    drop: (resources: readonly ComputeResource[]) => resources.forEach((each) => gcp.remove(each)),
    left: (resources: readonly ComputeResource[]) => resources.filter((each) => gcp.has(each)),
    deletes: () => gcp.traffic.writes().map(({ path }) => pathOf(path)),
    /** By the rules alone, with no request. Instance groups' members take a real scan. */
    async judged() {
      const data = clusterData(cluster, { side: 'gcp', account: GKE.project });
      return reading(await judgeObjects({ ...data, kinds: gcpCloud.kinds, objects: [...data.objects, ...gcp.list()] }));
    },
    scanned: async (options?: ConnectOptions) => reading(await world.scan(options)),
  };
}

export function reading(report: ScanReport) {
  const of = (resource: ComputeResource) => report.resources.find(({ id }) => id === pathOf(resource))!;
  return {
    report,
    of,
    /** The distinct ones, sorted. */
    verdicts: (resources: readonly ComputeResource[]) => [...new Set(resources.map((each) => of(each).verdict))].sort(),
  };
}

/** Those of one type, such as `firewall`. */
export const ofType = (resources: readonly ComputeResource[], type: string) =>
  resources.filter(({ kind }) => kind === `compute#${type}`);
export const one = (resources: readonly ComputeResource[], type: string) => ofType(resources, type)[0]!;
export const except = (resources: readonly ComputeResource[], ...types: string[]) =>
  resources.filter(({ kind }) => !types.includes(kind.replace('compute#', '')));
