import type { ConnectOptions } from '../../common/connect-options.ts';
import { onSide, UserError } from '../../common/errors.ts';
import { CLUSTER_SIDE, idKey } from '../../common/ids.ts';
import { nextStep, withOptions } from '../../common/next-step.ts';
import type { Target } from '../../engine/model/target.ts';
import { systemClock } from '../../net/clock.ts';
import type { Cloud, CloudConnection } from '../../providers/cloud.ts';
import { connectCluster, type ClusterConnection } from '../../providers/kubernetes/client/connect.ts';
import { SUCCESSOR_SIDE, withSuccessorsVeto } from '../../providers/kubernetes/successor.ts';
import { CLOUDS } from '../catalog.ts';
import { readLists } from '../teardown/life.ts';
import type { Connection, Host } from './connection.ts';

/** Connects to a cloud alone, to find what a cluster that no longer exists left there. */
export async function connectRetired(id: string, options: ConnectOptions, host: Host): Promise<Connection> {
  const { env, signal, tokens, onRequest } = host;
  const cloud = CLOUDS.find((each) => each.findsRetired && each.recognises({ options, providerIds: [] }));
  if (!cloud) {
    const fix = withOptions(
      'Give a GKE cluster as its kube-system UID with its project, or an EKS cluster as its name with its region.',
      'project',
      'region',
    );
    throw new UserError('input', `Cannot tell which cloud the retired cluster ${id} was in.`, fix);
  }

  // The cluster is consulted only to refuse its own id and to save what it uses, so it is no error that there is none.
  const cluster = await connectCluster(options, { ...host, clock: systemClock }).catch(() => undefined);
  try {
    const providerIds = (await cluster?.sampleProviderIds(signal).catch(() => undefined)) ?? [];
    if (cluster?.cluster.uid !== undefined && idKey(cluster.cluster.uid) === idKey(id)) throw stillAlive(id, cluster);
    const request = { options, providerIds, env, clock: systemClock, tokens, onRequest, signal };
    const connected = await onSide(cloud.side, () => cloud.connect(request));
    if (cluster && (await isIdOf(cluster, id, cloud, connected, signal))) {
      connected.close();
      throw stillAlive(id, cluster);
    }
    const alone = cloudAlone(id, cloud, connected);
    if (cluster?.cluster.uid !== undefined) return withSuccessor(alone, cluster);
    cluster?.close();
    return alone;
  } catch (error) {
    cluster?.close();
    throw error;
  }
}

async function isIdOf(
  { cluster, gateway }: ClusterConnection,
  id: string,
  { side, alias }: Cloud,
  connected: CloudConnection,
  signal?: AbortSignal,
): Promise<boolean> {
  if (connected.ownClusterNames?.includes(id)) return true;
  const sources = alias?.sourcesFor(id) ?? [];
  if (!alias || sources.length === 0) return false;
  const target: Target = { mode: 'live', cluster, cloud: connected.scope };
  const gateways = new Map([
    [CLUSTER_SIDE, gateway],
    [side, connected.gateway],
  ]);
  return alias.isOwn(id, await readLists(sources, { gateways, target }, signal), target);
}

function withSuccessor(connection: Connection, successor: ClusterConnection): Connection {
  return {
    ...connection,
    gateways: new Map([...connection.gateways, [SUCCESSOR_SIDE, successor.gateway]]),
    kinds: connection.kinds.map((kind) => withSuccessorsVeto(kind, successor.cluster.name)),
    close() {
      successor.close();
      return connection.close();
    },
  };
}

function stillAlive(id: string, { cluster }: ClusterConnection): UserError {
  const message = `${id} is not retired: it is the cluster that context ${cluster.name} reaches.`;
  return new UserError(
    'input',
    message,
    nextStep('Scan it as a live cluster.', { type: 'unset-options', names: ['retiredCluster'] }),
  );
}

function cloudAlone(retiredCluster: string, cloud: Cloud, connected: CloudConnection): Connection {
  return {
    target: { mode: 'live', cloud: connected.scope, retiredCluster },
    gateways: new Map([[cloud.side, connected.gateway]]),
    clock: systemClock,
    kinds: cloud.kinds,
    cloud,
    notices: [],
    live: { cloud: connected },
    close() {
      connected.close();
      return Promise.resolve();
    },
  };
}
