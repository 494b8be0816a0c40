import type { Cloud, SandboxOptions } from '../cloud.ts';
import { listen, type Listener } from '../http/server.ts';
import { Traffic } from '../http/traffic.ts';
import { answer, READ_BY_POST } from './api.ts';
import { settle } from './operations.ts';
import { pathOf, type ComputeResource } from './resources.ts';
import { ComputeState } from './state.ts';

/**
 * A simulated Compute Engine, which starts with the empty project of `GKE`.
 * Its methods reach the store directly, past permissions, the rate limit and the request log.
 */
export class ComputeEngine implements Cloud {
  readonly #state = new ComputeState();
  #listener?: Listener;

  readonly traffic = new Traffic(({ method, path }) => method !== 'GET' && !READ_BY_POST.test(path));
  readonly token = this.#state.token;
  readonly quota = this.#state.quota;

  static async start({ throttle = true }: SandboxOptions): Promise<ComputeEngine> {
    const compute = new ComputeEngine();
    if (!throttle) compute.quota.capacity = Infinity;
    compute.#listener = await listen((request) => answer(request, compute.#state), compute.traffic);
    return compute;
  }

  get url(): string {
    return this.#listener?.url ?? '';
  }

  get env(): Record<string, string> {
    return { FLOTSAM_GCP_ENDPOINT: this.url, FLOTSAM_GCP_TOKEN: this.token };
  }

  /** Adds or replaces resources. Missing projects are created. */
  put(...resources: ComputeResource[]): void {
    for (const resource of resources) {
      this.addProject(pathOf(resource).split('/')[1] ?? '');
      this.#state.resources.set(pathOf(resource), structuredClone(resource));
    }
  }

  addProject(project: string): void {
    this.#state.projects.add(project);
  }

  /** Takes a resource, or its link or path. */
  has(resource: ComputeResource | string): boolean {
    settle(this.#state);
    return this.#state.resources.has(pathOf(resource));
  }

  /** Copies of everything, as `gcloud ... list --format=json` would print them. */
  list(): ComputeResource[] {
    settle(this.#state);
    return structuredClone([...this.#state.resources.values()]);
  }

  remove(resource: ComputeResource | string): void {
    this.#state.remove(pathOf(resource));
  }

  /** Takes away an IAM permission, such as `compute.backendServices.list`. Returns the undo. */
  forbid(permission: string): () => void {
    this.#state.deniedPermissions.add(permission);
    return () => void this.#state.deniedPermissions.delete(permission);
  }

  /** Leaves a scope such as `zones/europe-west1-b` out of lists that still answer 200. Returns the undo. */
  makeUnreachable(scope: string): () => void {
    this.#state.unreachableScopes.add(scope);
    return () => void this.#state.unreachableScopes.delete(scope);
  }

  limitPageSize(items: number): void {
    this.#state.maxPageSize = items;
  }

  setOperationDuration(ms: number): void {
    this.#state.operationMs = ms;
  }

  /** Makes the next delete of a resource end DONE with an error code such as `INTERNAL_ERROR`, or `never` end. */
  endDeleteWith(resource: ComputeResource, code: string): void {
    this.#state.endings.set(pathOf(resource), code);
  }

  async close(): Promise<void> {
    await this.#listener?.close();
  }
}
