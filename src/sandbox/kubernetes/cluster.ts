import { newToken } from '../cloud.ts';
import type { Certificate } from '../http/certificate.ts';
import type { Reply, Request } from '../http/messages.ts';
import { listen, type Listener } from '../http/server.ts';
import { Traffic } from '../http/traffic.ts';
import { merge, type JsonObject } from '../json.ts';
import { uuidFor } from '../names.ts';
import { days, microTimeAgo } from '../time.ts';
import { Access, type Verb } from './access.ts';
import { answer, logKey, type ApiState } from './api.ts';
import { namespace as namespaceObject } from './builders.ts';
import { runControllers } from './controllers.ts';
import { Heartbeats, type LeaseName } from './heartbeats.ts';
import { NODE_LEASE_NAMESPACE, type KubeObject } from './objects.ts';
import { Pager } from './pager.ts';
import { karpenterTypes, type CustomResourceType, type KarpenterVersion } from './resource-types.ts';
import { ObjectStore } from './store.ts';
import { Watches } from './watches.ts';

const CLUSTER_AGE_MS = days(90);

const isWrite = ({ method, path }: Request): boolean => method !== 'GET' && !path.includes('/selfsubject');

/**
 * A simulated API server. Its methods reach the store directly, past validation, access rules and the request log.
 * `resource` is a plural such as `nodeclaims`. A Lease's namespace defaults to `kube-node-lease`, any other to `default`.
 */
export class Cluster {
  readonly traffic = new Traffic(isWrite);
  /** The UID of kube-system, which identifies the cluster. */
  readonly uid: string;
  /** Whether writes through the API are followed by garbage collection and the clean-up of deleted namespaces. */
  runsControllers = false;

  readonly #store = new ObjectStore();
  readonly #heartbeats = new Heartbeats((lease) => this.#renew(lease));
  /** The open watches, and the ways to break them. */
  readonly watches = new Watches(this.#store, (isWatched) => this.#heartbeats.setWatched(isWatched));

  readonly #state: ApiState = {
    store: this.#store,
    watches: this.watches,
    access: new Access(),
    pager: new Pager(),
    version: 'v1.34.3',
    logs: new Map(),
  };
  #listener?: Listener;

  private constructor(
    readonly context: string,
    /** PEM of the certificate to trust. */
    readonly ca: string,
    seed: string,
  ) {
    this.uid = uuidFor(`${seed}/${context}`);
    this.serveKarpenter(['v1']);
    this.put(namespaceObject('kube-system', { ageMs: CLUSTER_AGE_MS, overrides: { metadata: { uid: this.uid } } }));
    for (const name of ['default', NODE_LEASE_NAMESPACE]) this.put(namespaceObject(name, { ageMs: CLUSTER_AGE_MS }));
  }

  static async start(context: string, seed: string, certificate: Certificate | undefined): Promise<Cluster> {
    const cluster = new Cluster(context, certificate?.cert ?? '', seed);
    cluster.#listener = await listen((request) => cluster.#answer(request), cluster.traffic, certificate);
    return cluster;
  }

  get url(): string {
    return this.#listener?.url ?? '';
  }

  get token(): string {
    return this.#state.access.token;
  }

  /** The CRDs that are installed. */
  get customTypes(): CustomResourceType[] {
    return this.#state.store.types.filter((type) => type.custom);
  }

  /** Adds or replaces objects as they are, times and status included. Missing namespaces are created. */
  put(...objects: KubeObject[]): void {
    const { store } = this.#state;
    for (const object of objects) {
      const type = store.typeOf(object);
      const namespace = type.namespaced ? this.#namespaceFor(type.plural, object.metadata.namespace) : undefined;
      if (namespace && !this.has('namespaces', namespace)) this.put(namespaceObject(namespace));
      store.save(type, merge(object, { metadata: { namespace } }));
    }
  }

  /** A copy of the stored object. */
  get(resource: string, name: string, namespace?: string): KubeObject | undefined {
    return structuredClone(this.#find(resource, name, namespace));
  }

  has(resource: string, name: string, namespace?: string): boolean {
    return this.#find(resource, name, namespace) !== undefined;
  }

  /** Copies of every object of a resource, or of the whole cluster. */
  list(resource?: string): KubeObject[] {
    const { store } = this.#state;
    const types = resource === undefined ? store.types : [store.typeNamed(resource)];
    return structuredClone(types.flatMap((type) => store.list(type)));
  }

  names(resource: string): string[] {
    const { store } = this.#state;
    return store.list(store.typeNamed(resource)).map(({ metadata }) => metadata.name);
  }

  /** Applies a merge patch: null removes a key. */
  patch(resource: string, name: string, changes: JsonObject, namespace?: string): void {
    this.put(merge(this.#require(resource, name, namespace), changes));
  }

  /** Removes an object at once, finalizers or not. Putting its name back gives it a new UID. */
  remove(resource: string, name: string, namespace?: string): void {
    const { store } = this.#state;
    store.remove(store.typeNamed(resource), this.#require(resource, name, namespace));
  }

  /** Serves a custom resource, or changes its served versions. */
  install(type: CustomResourceType): void {
    this.#state.store.install({ ...type, custom: true });
  }

  /** Removes a CRD and its objects. */
  uninstall(resource: string): void {
    this.#state.store.uninstall(this.#state.store.typeNamed(resource));
  }

  /** Serves NodeClaims and NodePools in these versions, the preferred one first. None removes their CRDs. */
  serveKarpenter(versions: KarpenterVersion[]): void {
    for (const type of karpenterTypes(versions)) {
      if (versions.length > 0) this.install(type);
      else this.#state.store.uninstall(type);
    }
  }

  /** Answers 403 for a resource (also `pods/log`, or `*`) and these verbs, or all. Returns the undo. */
  forbid(resource: string, verbs?: Verb[]): () => void {
    return this.#state.access.forbid(resource, verbs);
  }

  /** Answers 401 to everything. Returns the undo. */
  expireToken(): () => void {
    this.#state.access.tokenExpired = true;
    return () => void (this.#state.access.tokenExpired = false);
  }

  /** Refuses the present token for good. Returns the one that works from now on, which the kubeconfig lacks. */
  rotateToken(): string {
    return (this.#state.access.token = newToken('kubernetes'));
  }

  /** Answers 410 to every continue token given out so far. */
  expireContinueTokens(): void {
    this.#state.pager.expireTokens();
  }

  /** Cuts every connection, new ones too. Returns the undo, which is a restart: history and continue tokens have expired. */
  goDown(): () => void {
    const reconnect = this.#listener?.disconnect();
    return () => {
      this.watches.expireHistory();
      this.expireContinueTokens();
      reconnect?.();
    };
  }

  /** Gives shorter pages than a list's `limit` asks for, as the API allows. */
  limitPageSize(items: number): void {
    this.#state.pager.maxPageSize = items;
  }

  /** What `/version` reports, such as `v1.28.9`. */
  setVersion(gitVersion: string): void {
    this.#state.version = gitVersion;
  }

  setPodLog(pod: { namespace: string; name: string; previous?: boolean }, log: string): void {
    this.#state.logs.set(logKey(pod.namespace, pod.name, pod.previous ?? false), log);
  }

  /** Renews a Lease every 10 s, as its holder would, until it is removed or `stopRenewing` is called. */
  keepRenewing(name: string, namespace = NODE_LEASE_NAMESPACE): void {
    this.#heartbeats.leases.set(`${namespace}/${name}`, { name, namespace });
  }

  stopRenewing(name: string, namespace = NODE_LEASE_NAMESPACE): void {
    this.#heartbeats.leases.delete(`${namespace}/${name}`);
  }

  get renewingLeases(): LeaseName[] {
    return [...this.#heartbeats.leases.values()].filter(({ name, namespace }) => this.has('leases', name, namespace));
  }

  /** Runs a hook along with each renewal of the Leases, for instance to keep an object young. */
  onHeartbeat(hook: () => void): void {
    this.#heartbeats.hooks.push(hook);
  }

  async close(): Promise<void> {
    await this.#listener?.close();
  }

  #answer(request: Request): Reply {
    this.#heartbeats.catchUp();
    const reply = answer(request, this.#state);
    if (this.runsControllers && isWrite(request)) runControllers(this.#state.store);
    return reply;
  }

  #renew({ name, namespace }: LeaseName): void {
    if (this.has('leases', name, namespace))
      this.patch('leases', name, { spec: { renewTime: microTimeAgo(0) } }, namespace);
  }

  #namespaceFor(resource: string, given?: string): string {
    return given ?? (resource === 'leases' ? NODE_LEASE_NAMESPACE : 'default');
  }

  #find(resource: string, name: string, namespace?: string): KubeObject | undefined {
    const type = this.#state.store.typeNamed(resource);
    return this.#state.store.get(type, name, this.#namespaceFor(type.plural, namespace));
  }

  #require(resource: string, name: string, namespace?: string): KubeObject {
    const object = this.#find(resource, name, namespace);
    if (!object) throw new Error(`The sandbox cluster has no ${resource} "${name}".`);
    return object;
  }
}
