import type { Readable } from 'node:stream';
import type { Environment } from '../../../common/environment.ts';
import type { UserError } from '../../../common/errors.ts';
import { CLUSTER_SIDE } from '../../../common/ids.ts';
import type { RequestListener } from '../../../common/request-log.ts';
import type { AccessCheck } from '../../../engine/model/access.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { ClusterIdentity } from '../../../engine/model/target.ts';
import { errorOfGap, requestTimeoutMs } from '../../../net/http.ts';
import type { SideConnection } from '../../cloud.ts';
import type { ContentsListing, ContentsQuestion } from '../contents.ts';
import { objectId, type KubeObject, type KubeSource } from '../object.ts';
import { kubeSystem, nodeClaims, nodes } from '../sources.ts';
import { reviewAccess, reviewWatchAccess, whoAmI } from './access.ts';
import { listContents } from './contents.ts';
import { KubeCredentials } from './credentials.ts';
import type { PromptListener } from './exec-plugin.ts';
import { failureOfError, failureOfReply, type KubeFailure } from './failures.ts';
import { KubeGateway } from './gateway.ts';
import { resolveContext, rootUrlOf, type KubeconfigChoice } from './kubeconfig.ts';
import { ApiReader } from './reader.ts';
import { KubeTransport } from './transport.ts';
import { WatchClient } from './watch-client.ts';

/** Enough Nodes to show where a cluster runs, without reading thousands twice. */
const SAMPLE_SIZE = 100;

export interface ClusterConnection extends SideConnection {
  cluster: ClusterIdentity;
  watchClient: WatchClient;
  checkWatchAccess(sources: readonly KubeSource[], signal?: AbortSignal): Promise<AccessCheck>;
  /** Throws if it cannot be read. */
  readUid(signal?: AbortSignal): Promise<string>;
  /** Throws if neither Nodes nor NodeClaims can be read. */
  sampleProviderIds(signal?: AbortSignal): Promise<string[]>;
  listContents(questions: readonly ContentsQuestion[], signal?: AbortSignal): Promise<ContentsListing[]>;
  openPodLog(pod: { namespace: string; name: string; container?: string }, signal?: AbortSignal): Promise<Readable>;
}

/** Throws if the kubeconfig is bad, the login has expired or the server does not answer. */
export async function connectCluster(
  choice: KubeconfigChoice,
  {
    env,
    clock,
    signal,
    onPrompt,
    onRequest,
  }: { env: Environment; onRequest?: RequestListener; clock: Clock; signal?: AbortSignal; onPrompt?: PromptListener },
): Promise<ClusterConnection> {
  const access = resolveContext(choice, env);
  const credentials = new KubeCredentials(access, env, clock, onPrompt);
  const transport = new KubeTransport(credentials, clock, requestTimeoutMs(env), onRequest);
  const reader = new ApiReader(transport);

  const first = await readUid(reader, signal);
  // Without the UID a user can still scan. Only deleting needs it.
  if (typeof first !== 'string' && first.status === 'failed') {
    credentials.close();
    throw errorOf(first);
  }

  const server = rootUrlOf(access);
  return {
    cluster: { name: access.name, server, uid: typeof first === 'string' ? first : undefined },
    gateway: new KubeGateway(transport, reader),
    watchClient: new WatchClient(transport, reader),
    identity: () => whoAmI(transport),
    checkAccess: (kinds, checkSignal) => reviewAccess(transport, kinds, checkSignal),
    checkWatchAccess: (sources, checkSignal) => reviewWatchAccess(transport, sources, checkSignal),
    forgetFailures() {
      credentials.forgetFailure();
      transport.silence.resume();
    },
    close: () => credentials.close(),
    sampleProviderIds: (sampleSignal) => sampleProviderIds(reader, sampleSignal),
    listContents: (questions, listSignal) => listContents({ transport, reader, signal: listSignal }, questions),
    openPodLog: (pod, logSignal) => openPodLog(transport, pod, logSignal),
    async readUid(uidSignal) {
      const uid = await readUid(reader, uidSignal);
      if (typeof uid === 'string') return uid;
      throw errorOf({ ...uid, error: `Cannot tell which cluster this is. ${uid.error}` });
    },
  };
}

async function readUid(reader: ApiReader, signal?: AbortSignal): Promise<string | KubeFailure> {
  const fetched = await reader.get(kubeSystem, objectId(kubeSystem.type, { name: 'kube-system' }), signal);
  if (fetched.status === 'forbidden' || fetched.status === 'failed') return fetched;
  const uid = fetched.status === 'found' ? fetched.item.metadata.uid : undefined;
  return uid ?? { status: 'forbidden', error: 'It shows no kube-system namespace.', fix: 'Check the context.' };
}

async function sampleProviderIds(reader: ApiReader, signal?: AbortSignal): Promise<string[]> {
  const sample = async <T extends KubeObject>(
    source: KubeSource<T>,
    providerIdOf: (item: T) => string | undefined,
  ): Promise<string[] | KubeFailure> => {
    const enough = (items: readonly T[]): boolean => items.some(providerIdOf);
    const reading = await reader.list(source, { signal, pageSize: SAMPLE_SIZE, enough });
    if (reading.status === 'forbidden' || reading.status === 'failed') return reading;
    return seenItems(reading).flatMap((item) => providerIdOf(item) || []);
  };
  const samples = await Promise.all([
    sample(nodes, (node) => node.spec.providerID),
    sample(nodeClaims, (claim) => claim.status.providerID),
  ]);
  // A claim may have been restored from another cluster, so it counts only where no Node has a providerID.
  const providerIds = samples.filter((each) => Array.isArray(each)).find((each) => each.length > 0) ?? [];
  const [ofNodes] = samples;
  if (providerIds.length > 0 || Array.isArray(ofNodes)) return providerIds;
  throw errorOf({ ...ofNodes, error: `Cannot tell which cloud this cluster runs in. ${ofNodes.error}` });
}

async function openPodLog(
  transport: KubeTransport,
  { namespace, name, container }: { namespace: string; name: string; container?: string },
  signal?: AbortSignal,
): Promise<Readable> {
  const query = container ? `?container=${encodeURIComponent(container)}` : '';
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/log${query}`;
  try {
    const reply = await transport.open({ path, signal });
    if (reply.response.statusCode === 200) return reply.body;
    throw errorOf(failureOfReply(await transport.collect(reply), transport.access));
  } catch (error) {
    throw errorOf(failureOfError(error, transport.access));
  }
}

function errorOf(failure: KubeFailure): UserError {
  return errorOfGap(CLUSTER_SIDE, failure);
}
