import { newToken, type Cloud, type SandboxOptions } from '../cloud.ts';
import { listen, type Listener } from '../http/server.ts';
import { TokenBucket } from '../http/token-bucket.ts';
import { Traffic } from '../http/traffic.ts';
import { merge, type JsonObject } from '../json.ts';
import { answer, isEc2Write } from './api.ts';
import { tagList } from './builders.ts';
import { Elb } from './elb/elb.ts';
import {
  idOf,
  isHidden,
  type Ec2Instance,
  type Ec2Resource,
  type Ec2Type,
  type Ec2Types,
  type Tag,
} from './resources.ts';
import { listOfType } from './routes.ts';
import { Snapshots } from './snapshots.ts';
import type { Ec2State } from './state.ts';
import { Ec2Store } from './store.ts';
import { Subnets } from './subnets.ts';

/**
 * A simulated EC2, which starts with the empty account of `EKS`.
 * Its methods reach the store directly, past permissions, the rate limits and the request log.
 */
export class Ec2 implements Cloud {
  readonly traffic = new Traffic(isEc2Write);
  readonly accessKeyId = newToken('aws');
  readonly limits = { reads: new TokenBucket(100, 20), writes: new TokenBucket(50, 5) };

  readonly #store = new Ec2Store();
  /** Elastic Load Balancing, which answers at the same address. */
  readonly elb = new Elb(this.#store);
  readonly snapshots = new Snapshots();
  readonly subnets = new Subnets(this.#store);

  readonly #state: Ec2State = {
    store: this.#store,
    elb: this.elb,
    snapshots: this.snapshots,
    subnets: this.subnets,
    accessKeyId: this.accessKeyId,
    deniedActions: new Set(),
    protectedIds: new Set(),
    limits: this.limits,
    maxPageSize: 1000,
  };
  #listener?: Listener;

  static async start({ throttle = true }: SandboxOptions): Promise<Ec2> {
    const ec2 = new Ec2();
    const buckets = [ec2.limits, ...Object.values(ec2.elb.limits)].flatMap(({ reads, writes }) => [reads, writes]);
    if (!throttle) for (const bucket of buckets) bucket.capacity = Infinity;
    ec2.#listener = await listen((request) => answer(request, ec2.#state), ec2.traffic);
    return ec2;
  }

  get url(): string {
    return this.#listener?.url ?? '';
  }

  get env(): Record<string, string> {
    return { AWS_ENDPOINT_URL: this.url, AWS_ACCESS_KEY_ID: this.accessKeyId, AWS_SECRET_ACCESS_KEY: 'sandbox' };
  }

  /** Adds or replaces instances, interfaces, volumes and security groups. */
  put(...resources: Ec2Resource[]): void {
    for (const resource of resources) this.#state.store.resources.set(idOf(resource), structuredClone(resource));
  }

  /** Takes a resource, or the id of anything in the account. A terminated instance is still listed, but counts as gone. */
  has(resource: Ec2Resource | string): boolean {
    if (typeof resource === 'string' && this.elb.has(resource)) return true;
    const stored = this.#find(resource);
    return stored !== undefined && (stored as Partial<Ec2Instance>).State?.Name !== 'terminated';
  }

  /** Copies of everything of one type. */
  list<Type extends Ec2Type>(type: Type): Ec2Types[Type][] {
    return structuredClone(this.#state.store.list(type));
  }

  /** What `aws ec2 describe-instances`, `describe-network-interfaces` or `describe-volumes` would print. */
  dump(type: Ec2Type, { includeManagedResources = true } = {}): object {
    const shown = this.list(type).filter((each) => includeManagedResources || !isHidden(each));
    return listOfType(type, shown);
  }

  /** Applies a merge patch: null removes a key. */
  patch(resource: Ec2Resource | string, changes: JsonObject): void {
    const stored = this.#find(resource);
    if (!stored) throw new Error('The sandbox has no such EC2 resource.');
    this.put(merge(stored, changes));
  }

  /** Adds or replaces tags. */
  tag(resource: Ec2Resource | string, tags: Record<string, string>): void {
    const stored = this.#find(resource);
    const field = stored?.TagSet ? 'TagSet' : 'Tags';
    const kept = ((stored?.[field] ?? []) as Tag[]).filter(({ Key }) => !(Key in tags));
    this.patch(resource, { [field]: [...kept, ...tagList(tags)] });
  }

  remove(resource: Ec2Resource | string): void {
    this.#state.store.resources.delete(typeof resource === 'string' ? resource : idOf(resource));
  }

  /** Terminates an instance as somebody else would, with whatever is set to go with it. */
  terminate(instanceId: string): void {
    this.#state.store.terminate(instanceId);
  }

  /** Turns on an instance's termination protection. */
  preventTermination(instanceId: string): void {
    this.#state.protectedIds.add(instanceId);
  }

  /** Refuses an action, such as `DescribeInstances`. Returns the undo. */
  forbid(action: string): () => void {
    this.#state.deniedActions.add(action);
    return () => void this.#state.deniedActions.delete(action);
  }

  /** An account with more interfaces than this is a large one, where listing them without paging fails. */
  limitPageSize(items: number): void {
    this.#state.maxPageSize = items;
  }

  setShutdownDuration(ms: number): void {
    this.#state.store.shutdownMs = ms;
  }

  async close(): Promise<void> {
    await this.#listener?.close();
  }

  #find(resource: Ec2Resource | string): Ec2Resource | undefined {
    this.#state.store.settle();
    return this.#state.store.resources.get(typeof resource === 'string' ? resource : idOf(resource));
  }
}
