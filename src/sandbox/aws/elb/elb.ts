import { TokenBucket } from '../../http/token-bucket.ts';
import { merge, type JsonObject } from '../../json.ts';
import { tagList } from '../builders.ts';
import { idOf } from '../resources.ts';
import type { Ec2Store } from '../store.ts';
import {
  elbIdOf,
  interfaceDescription,
  isTargetGroup,
  type Balancer,
  type ElbResource,
  type TargetGroup,
} from './resources.ts';

const newLimits = (): { reads: TokenBucket; writes: TokenBucket } => ({
  reads: new TokenBucket(40, 10),
  writes: new TokenBucket(20, 3),
});

/** The load balancers and target groups of one account. Its methods pass by permissions and rate limits. */
export class Elb {
  readonly limits = { classic: newLimits(), v2: newLimits() };
  /** How long a load balancer's interfaces outlast it. */
  lingerMs = 0;

  readonly #resources = new Map<string, ElbResource>();
  /** By the id of the VPC endpoint service. */
  readonly #published = new Map<string, string[]>();
  /** By the id of the interface. */
  readonly #releasedAtMs = new Map<string, number>();

  constructor(private readonly ec2: Ec2Store) {}

  /** Adds or replaces. */
  put(...resources: ElbResource[]): void {
    for (const resource of resources) this.#resources.set(elbIdOf(resource), structuredClone(resource));
  }

  get(id: string): ElbResource | undefined {
    return this.#resources.get(id);
  }

  has(id: string): boolean {
    return this.#resources.has(id);
  }

  listBalancers(): Balancer[] {
    return [...this.#resources.values()].filter((each): each is Balancer => !isTargetGroup(each));
  }

  listTargetGroups(): TargetGroup[] {
    return [...this.#resources.values()].filter(isTargetGroup);
  }

  /** Applies a merge patch: null removes a key. */
  patch(id: string, changes: JsonObject): void {
    const stored = this.get(id);
    if (!stored) throw new Error('The sandbox has no such load balancer or target group.');
    this.put(merge(stored, changes));
  }

  /** Adds or replaces tags. Null removes one. */
  tag(id: string, tags: Record<string, string | null>): void {
    const kept = (this.get(id)?.Tags ?? []).filter(({ Key }) => !(Key in tags));
    this.patch(id, { Tags: [...kept, ...tagList(tags)] });
  }

  /** A load balancer takes its listeners with it, which frees its target groups. */
  remove(id: string): void {
    const resource = this.get(id);
    this.#resources.delete(id);
    if (!resource || isTargetGroup(resource)) return;
    for (const group of this.listTargetGroups()) {
      group.LoadBalancerArns = group.LoadBalancerArns.filter((arn) => arn !== id);
    }
    for (const eni of this.ec2.list('eni')) {
      if (eni.Description === interfaceDescription(resource)) {
        this.#releasedAtMs.set(idOf(eni), Date.now() + this.lingerMs);
      }
    }
    this.settle();
  }

  /** Removes the interfaces whose time has come. */
  settle(): void {
    for (const [id, atMs] of this.#releasedAtMs) {
      if (atMs > Date.now()) continue;
      this.#releasedAtMs.delete(id);
      this.ec2.resources.delete(id);
    }
  }

  /** Puts Network Load Balancers behind a VPC endpoint service. */
  publish(serviceId: string, ...arns: string[]): void {
    this.#published.set(serviceId, arns);
  }

  /** What `aws ec2 describe-vpc-endpoint-service-configurations` would print. */
  listEndpointServices(): { ServiceConfigurations: { ServiceId: string; NetworkLoadBalancerArns: string[] }[] } {
    const services = [...this.#published].map(([ServiceId, NetworkLoadBalancerArns]) => ({
      ServiceId,
      ServiceState: 'Available',
      NetworkLoadBalancerArns,
    }));
    return { ServiceConfigurations: services };
  }

  /** Whether a listener, an endpoint service or a Network Load Balancer needs it. */
  isHeld(id: string): boolean {
    const resource = this.get(id);
    const isAttached = ({ LoadBalancerArns }: TargetGroup): boolean => LoadBalancerArns.some((arn) => this.has(arn));
    if (resource && isTargetGroup(resource)) return isAttached(resource);
    return (
      [...this.#published.values()].flat().includes(id) ||
      this.listTargetGroups().some((group) => isAttached(group) && group.targets.some(({ Id }) => Id === id))
    );
  }
}
