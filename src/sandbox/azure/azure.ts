import type { Cloud, SandboxOptions } from '../cloud.ts';
import { listen, type Listener } from '../http/server.ts';
import { Traffic } from '../http/traffic.ts';
import type { JsonObject } from '../json.ts';
import { seconds } from '../time.ts';
import { Access } from './access.ts';
import { answer, GRAPH_PATH } from './api.ts';
import { ResourceGraph } from './graph.ts';
import { Limits } from './limits.ts';
import { MANAGED_CLUSTER_ID, Networks } from './networks.ts';
import { Operations } from './operations.ts';
import { AKS, groupId, RESOURCE_KINDS, sameText, type ArmResource, type AzureKind } from './resources.ts';
import { ResourceStore, type GroupOptions } from './store.ts';

const NIC_RESERVATION_MS = seconds(180);
/** The empty scope lies above every subscription. */
const EVERYWHERE = '';

/**
 * A simulated Resource Manager and Resource Graph, which starts with the empty node group of `AKS`.
 * Its methods reach the store directly, past access rules, rate limits and the request log.
 */
export class Azure implements Cloud {
  readonly #access = new Access();
  readonly #store = new ResourceStore((id, resource) => this.graph.notify(id, resource));
  readonly #reservedUntilMs = new Map<string, number>();
  #listener?: Listener;

  readonly traffic = new Traffic(({ method, path }) => method !== 'GET' && !sameText(path, GRAPH_PATH));
  readonly graph = new ResourceGraph(this.#access);
  readonly operations = new Operations();
  readonly limits = new Limits();
  readonly networks = new Networks(this.#store);
  readonly token = this.#access.token;
  /** The only token that may write once `requireMfa` is on. */
  readonly mfaToken = this.#access.mfaToken;

  static async start({ throttle = true }: SandboxOptions): Promise<Azure> {
    const azure = new Azure();
    const { graph, operations, limits, networks } = azure;
    azure.putGroup({
      managedBy: MANAGED_CLUSTER_ID,
      tags: { 'aks-managed-cluster-name': AKS.clusterName, 'aks-managed-cluster-rg': AKS.clusterGroup },
    });
    if (!throttle)
      limits.reads.capacity = limits.writes.capacity = limits.deletes.capacity = graph.quota.queries = Infinity;
    const state = {
      store: azure.#store,
      access: azure.#access,
      reservedUntilMs: azure.#reservedUntilMs,
      graph,
      operations,
      limits,
      networks,
    };
    azure.#listener = await listen((request) => answer(request, state), azure.traffic);
    return azure;
  }

  get url(): string {
    return this.#listener?.url ?? '';
  }

  get env(): Record<string, string> {
    return { FLOTSAM_AZURE_ENDPOINT: this.url, FLOTSAM_AZURE_TOKEN: this.token };
  }

  /** How many requests in the log were answered with 429. */
  get throttledCount(): number {
    return this.traffic.requests().filter(({ status }) => status === 429).length;
  }

  /** Adds or replaces resources. Missing groups and subscriptions are created. */
  put(...resources: ArmResource[]): void {
    for (const resource of resources) this.#store.put(resource);
  }

  /** A copy of the resource, as a direct read would give it. */
  get(id: string): ArmResource | undefined {
    return structuredClone(this.#store.get(id));
  }

  has(id: string): boolean {
    return this.#store.get(id) !== undefined;
  }

  /** Copies of every resource of a kind, or of all. */
  list(kind?: AzureKind): ArmResource[] {
    return structuredClone(this.#all(kind));
  }

  /** Sorted. */
  names(kind: AzureKind): string[] {
    return this.#all(kind)
      .map(({ name }) => name)
      .sort();
  }

  /** Applies a merge patch: null removes a key. */
  patch(id: string, changes: JsonObject): void {
    this.#store.patch(this.#require(id), changes);
  }

  /** Removes this one resource at once. Putting its name back gives it a new unique id. */
  remove(id: string): void {
    this.#store.remove(this.#require(id));
  }

  /** Adds a resource group, or replaces its tags. */
  putGroup(group: GroupOptions): void {
    this.#store.putGroup(group);
  }

  /** Removes a resource group with all that is in it. */
  removeGroup(id = groupId()): void {
    this.#store.removeGroup(id);
  }

  /** Refuses to delete a NIC for a while, as after a failed VM create. Zero releases it. */
  reserveNic(id: string, forMs = NIC_RESERVATION_MS): void {
    this.#reservedUntilMs.set(this.#require(id).toLowerCase(), Date.now() + forMs);
  }

  /**
   * Takes away an action such as `Microsoft.Compute/virtualMachines/read` (stars allowed) at and under a scope.
   * Direct requests get 403, while lists and Resource Graph leave the resources out. Returns the undo.
   */
  forbid(action: string, scope = EVERYWHERE): () => void {
    return this.#access.restrict('role', scope, action);
  }

  /** Puts a CanNotDelete lock on a resource or group. Returns the undo. */
  lock(scope = groupId()): () => void {
    return this.#access.restrict('lock', scope);
  }

  /** Puts a deny assignment on a group, as AKS's node resource group lockdown does. Returns the undo. */
  denyWrites(scope = groupId()): () => void {
    return this.#access.restrict('deny', scope);
  }

  /** Answers writes with the MFA challenge unless they carry `mfaToken`. Returns the undo. */
  requireMfa(): () => void {
    this.#access.writesNeedMfa = true;
    return () => void (this.#access.writesNeedMfa = false);
  }

  acceptToken(token: string): void {
    this.#access.accepted.add(token);
  }

  /** Answers 401 to a token from now on. Returns the undo. */
  expireToken(token = this.token): () => void {
    this.#access.expired.add(token);
    return () => void this.#access.expired.delete(token);
  }

  async close(): Promise<void> {
    await this.#listener?.close();
  }

  #all(kind?: AzureKind): ArmResource[] {
    return this.#store.within(EVERYWHERE, kind && RESOURCE_KINDS[kind].type).map(({ resource }) => resource);
  }

  #require(id: string): string {
    if (!this.has(id)) throw new Error(`The sandbox has no Azure resource ${id}.`);
    return id;
  }
}
