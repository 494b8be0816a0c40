import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { merge } from '../../../src/sandbox/json.ts';
import { kubeObject } from '../../../src/sandbox/kubernetes/builders.ts';
import type { Cluster } from '../../../src/sandbox/kubernetes/cluster.ts';
import { kubeconfigText } from '../../../src/sandbox/kubernetes/kubeconfig.ts';
import type { KubeObject } from '../../../src/sandbox/kubernetes/objects.ts';
import {
  BUILT_IN_TYPES,
  groupOf,
  karpenterTypes,
  type CustomResourceType,
  type ResourceType,
} from '../../../src/sandbox/kubernetes/resource-types.ts';
import { microTimeAgo, minutes, seconds } from '../../../src/sandbox/time.ts';
import { bareClient, type Body, type Send } from '../../sandbox/kubernetes-client.ts';
import { startEtcd, type Entry, type Etcd } from './kubernetes-etcd.ts';
import {
  ADMIN,
  prepareApiServer,
  startControllerManager,
  tokenOf,
  type ApiServer,
  type User,
} from './kubernetes-processes.ts';
import { waitUntil, type Daemon } from './tools.ts';

const CONTEXT = 'real';
const HEARTBEAT_MS = seconds(10);
/** Often enough for a Ready Node to count as live, and seldom enough for hundreds of them. */
const SLOW_HEARTBEAT_MS = minutes(4);
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const RBAC = '/apis/rbac.authorization.k8s.io/v1';

export interface KubernetesOptions {
  /** Installed before the controllers start, so that they know them at once. Default: Karpenter's, in v1. */
  crds?: CustomResourceType[];
  /** Runs a controller manager with these, such as `garbagecollector` and `namespace`. */
  controllers?: string[];
  /** Writes an audit log to `auditLogPath`. */
  audit?: boolean;
  users?: User[];
}

export interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  verbs: string[];
}

/** All but its APIServices: a dead one would spoil discovery for kubectl, and keep every namespace from going. */
export function loadable(cluster: Cluster): KubeObject[] {
  return cluster.list().filter(({ kind }) => kind !== 'APIService');
}

/** Starts etcd and kube-apiserver on 127.0.0.1. */
export async function startKubernetes(options: KubernetesOptions = {}): Promise<RealKubernetes> {
  const directory = await mkdtemp(join(tmpdir(), 'flotsam-kubernetes-'));
  const etcd = await startEtcd(directory);
  const auditLogPath = join(directory, 'audit.log');
  const server = await prepareApiServer(directory, {
    etcdUrl: etcd.url,
    users: options.users ?? [],
    auditLogPath: options.audit ? auditLogPath : undefined,
  });
  const kubernetes = new RealKubernetes(directory, auditLogPath, etcd, server);
  try {
    await kubernetes.setUp(options);
    return kubernetes;
  } catch (error) {
    await kubernetes.close();
    throw error;
  }
}

export class RealKubernetes {
  readonly url: string;
  readonly ca: string;
  readonly kubeconfigPath: string;
  /** Spread it after a sandbox's `env` to keep the sandbox's clouds and use this cluster. */
  readonly env: Record<string, string>;
  /** Sends a request as the administrator, or with `{ token: tokenOf(user) }`, and never throws for a status. */
  readonly request: Send;
  readonly tokenOf = tokenOf;

  readonly #types: ResourceType[] = [...BUILT_IN_TYPES];
  readonly #heartbeats: NodeJS.Timeout[] = [];
  #loaded: Entry[] = [];
  #apiServer?: Daemon;
  #controllerManager?: Daemon;

  constructor(
    readonly directory: string,
    readonly auditLogPath: string,
    private readonly etcd: Etcd,
    private readonly server: ApiServer,
  ) {
    this.url = server.url;
    this.ca = server.ca;
    this.kubeconfigPath = this.#kubeconfigPathOf(ADMIN.name);
    this.env = { KUBECONFIG: this.kubeconfigPath, NO_PROXY: '127.0.0.1', no_proxy: '127.0.0.1' };
    this.request = bareClient({ ...server, token: tokenOf(ADMIN.name) });
  }

  async setUp({ crds = karpenterTypes(['v1']), controllers }: KubernetesOptions): Promise<void> {
    await this.kubeconfigFor(ADMIN.name);
    await this.startApiServer();
    for (const crd of crds) await this.installCrd(crd);
    if (controllers) await this.#startControllers(controllers);
  }

  /** Writes a kubeconfig for one of `users`, and returns its path. */
  async kubeconfigFor(user: string): Promise<string> {
    const path = this.#kubeconfigPathOf(user);
    await writeFile(path, kubeconfigText([{ context: CONTEXT, url: this.url, ca: this.ca, token: tokenOf(user) }]));
    return path;
  }

  /** Gives a user these rights across the cluster, and waits until they hold. */
  async grant(user: string, rules: PolicyRule[]): Promise<void> {
    const apiGroup = 'rbac.authorization.k8s.io';
    const metadata = { generateName: 'test-' };
    const role = await this.#expectOk('POST', `${RBAC}/clusterroles`, { metadata, rules });
    await this.#expectOk('POST', `${RBAC}/clusterrolebindings`, {
      metadata,
      roleRef: { apiGroup, kind: 'ClusterRole', name: role.metadata.name },
      subjects: [{ apiGroup, kind: 'User', name: user }],
    });
    for (const { apiGroups, resources, verbs } of rules) {
      const spec = { user, resourceAttributes: { group: apiGroups[0], resource: resources[0], verb: verbs[0] } };
      await waitUntil(`${user} is granted its rights`, async () => {
        const review = await this.#expectOk('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec });
        return review.status?.allowed === true;
      });
    }
  }

  /** Installs a CRD that accepts any fields, unless it is there already. */
  async installCrd(type: CustomResourceType): Promise<void> {
    const { group, plural, kind, versions, namespaced, shortNames, statusSubresource } = type;
    if (this.#types.some((known) => known.group === group && known.plural === plural)) return;
    // Groups of the Kubernetes project itself refuse a CRD without this annotation.
    const annotations = { 'api-approved.kubernetes.io': 'unapproved, a stand-in for tests' };
    await this.#expectOk('POST', CRDS, {
      metadata: { name: `${plural}.${group}`, annotations },
      spec: {
        group,
        names: { plural, kind, shortNames },
        scope: namespaced ? 'Namespaced' : 'Cluster',
        versions: versions.map((name, index) => ({
          name,
          served: true,
          storage: index === 0,
          schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
          subresources: statusSubresource ? { status: {} } : undefined,
        })),
      },
    });
    const root = `/apis/${group}/${versions[0] ?? ''}`;
    await waitUntil(`${plural} are served`, async () => {
      const [discovery, list] = [await this.request('GET', root), await this.request('GET', `${root}/${plural}`)];
      return list.status === 200 && discovery.text.includes(`"${plural}"`);
    });
    this.#types.push({ ...type, custom: true });
  }

  /** The API path of an object. */
  pathOf(object: KubeObject): string {
    return `${this.#collectionOf(object)}/${object.metadata.name}`;
  }

  /** Creates an object through the API, then writes its status. The server chooses its UID and times. */
  async create(object: KubeObject): Promise<KubeObject> {
    const fresh = merge(object, { metadata: { uid: null, resourceVersion: null, creationTimestamp: null } });
    const created = await this.#expectOk('POST', this.#collectionOf(object), fresh);
    if (!object.status || !this.#typeOf(object).statusSubresource) return created;
    return this.#expectOk('PATCH', `${this.pathOf(created)}/status`, { status: object.status });
  }

  /** Adds or replaces objects as they are, with their times, UIDs and status, past validation and the audit log. */
  async putBackdated(...objects: KubeObject[]): Promise<void> {
    await this.etcd.put(objects.map((object) => ({ type: this.#typeOf(object), object })));
  }

  /** Takes objects away, past their finalizers, even while the API server is stopped. */
  async removeStored(...objects: KubeObject[]): Promise<void> {
    await this.etcd.remove(objects.map((object) => ({ type: this.#typeOf(object), object })));
  }

  /** Copies a sandbox cluster here: its CRDs, its objects and so its kube-system UID. Its Leases go on renewing. */
  async load(cluster: Cluster): Promise<void> {
    for (const type of cluster.customTypes) await this.installCrd(type);
    // Owners go first, or a running garbage collector would take their dependents.
    const rank = ({ kind }: KubeObject): number => ['Node', 'NodeClaim', 'NodePool', 'Namespace'].indexOf(kind);
    const objects = loadable(cluster).sort((a, b) => rank(b) - rank(a));
    const entries = objects.map((object) => ({ type: this.#typeOf(object), object }));
    await this.etcd.put(entries);
    this.#loaded.push(...entries);

    const leases = cluster.renewingLeases.flatMap(
      ({ name, namespace }) => cluster.get('leases', name, namespace) ?? [],
    );
    const owned = leases.filter(({ metadata }) => metadata.ownerReferences !== undefined);
    const ownerless = leases.filter((lease) => !owned.includes(lease));
    // Like a kubelet, this shrugs off a server that is restarting.
    const renew = async (some: KubeObject[]): Promise<void> => {
      for (const lease of some) {
        await this.request('PATCH', this.pathOf(lease), { spec: { renewTime: microTimeAgo(0) } }).catch(() => {});
      }
    };
    await renew(ownerless);
    this.#heartbeats.push(
      setInterval(() => void renew(ownerless), HEARTBEAT_MS).unref(),
      setInterval(() => void renew(owned), SLOW_HEARTBEAT_MS).unref(),
    );
  }

  /** Takes away all that was loaded but the namespaces, so that one server can play many clusters in turn. */
  async unload(): Promise<void> {
    for (const heartbeat of this.#heartbeats.splice(0)) clearInterval(heartbeat);
    await this.etcd.remove(this.#loaded.splice(0).filter(({ object }) => object.kind !== 'Namespace'));
  }

  /** Kills the API server, cutting every open request. */
  async stopApiServer(): Promise<void> {
    await this.#apiServer?.stop();
  }

  async startApiServer(): Promise<void> {
    this.#apiServer = await this.server.start();
  }

  async restart(): Promise<void> {
    await this.stopApiServer();
    await this.startApiServer();
  }

  /** Compacts etcd and restarts the server, whose cache would otherwise still serve old continue tokens. */
  async expireContinueTokens(): Promise<void> {
    await this.stopApiServer();
    await this.etcd.compact();
    await this.startApiServer();
  }

  async close(): Promise<void> {
    for (const heartbeat of this.#heartbeats) clearInterval(heartbeat);
    await Promise.all([this.#controllerManager?.stop(), this.stopApiServer(), this.etcd.stop()]);
    await rm(this.directory, { recursive: true, force: true });
  }

  /** The garbage collector is up once it has removed an object whose owner never existed. */
  async #startControllers(controllers: string[]): Promise<void> {
    const owner = kubeObject('v1', 'ConfigMap', 'never-existed');
    const probe = kubeObject('v1', 'ConfigMap', 'garbage-collector-probe', {}, { namespace: 'default', owner });
    if (controllers.some((name) => name.startsWith('garbage'))) await this.create(probe);
    const ready = async (): Promise<boolean> => (await this.request('GET', this.pathOf(probe))).status === 404;
    this.#controllerManager = await startControllerManager(this.kubeconfigPath, controllers, ready);
  }

  async #expectOk(method: string, path: string, body: unknown): Promise<Body> {
    const answer = await this.request(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path} answered ${answer.status}: ${answer.text}`);
    return answer.body;
  }

  #typeOf({ apiVersion, kind }: KubeObject): ResourceType {
    const type = this.#types.find((each) => each.kind === kind && each.group === groupOf(apiVersion));
    if (!type) throw new Error(`${apiVersion} ${kind} is unknown here. Call installCrd first.`);
    return type;
  }

  #collectionOf(object: KubeObject): string {
    const { group, plural, namespaced } = this.#typeOf(object);
    const namespace = namespaced ? `/namespaces/${object.metadata.namespace ?? 'default'}` : '';
    return `/${group ? 'apis' : 'api'}/${object.apiVersion}${namespace}/${plural}`;
  }

  #kubeconfigPathOf(user: string): string {
    return join(this.directory, `kubeconfig-${user.replace(/\W/g, '-')}`);
  }
}
