import { karpenterNic } from '../azure/builders.ts';
import { merge, type JsonObject } from '../json.ts';
import { lease, node } from '../kubernetes/builders.ts';
import { nodeClaim } from '../kubernetes/karpenter-builders.ts';
import { machine, type Machine, type MachineOptions } from '../machines.ts';
import type { Sandbox } from '../sandbox.ts';
import { ago, seconds } from '../time.ts';

const BOOT_TAINT = { key: 'karpenter.sh/unregistered', effect: 'NoExecute' };
const DISRUPTED_TAINT = { key: 'karpenter.sh/disrupted', effect: 'NoSchedule' };

/**
 * What Karpenter, Azure, a kubelet and the garbage collector can do to one machine. None of it is logged.
 * A step skips what is no longer there, since the user may have deleted it meanwhile.
 */
export class Life {
  readonly name: string;
  #conditions: JsonObject[] = [];

  constructor(
    private readonly sandbox: Sandbox,
    readonly claimName: string,
    private readonly options: MachineOptions = {},
  ) {
    this.name = `aks-${claimName}`;
  }

  createClaim(ageMs = 0): void {
    const { status } = nodeClaim(this.claimName, { ageMs: 0 });
    this.#conditions = status?.conditions as JsonObject[];
    const created = merge(this.#parts.claim, { metadata: { creationTimestamp: ago(ageMs) } });
    this.sandbox.cluster.put({ ...created, status });
  }

  createNic(ageMs = 0): void {
    this.sandbox.azure.put(karpenterNic(this.name, { ...this.options, ageMs: Math.max(0, ageMs - seconds(1)) }));
  }

  createVm(): void {
    const { nic, vm } = this.#parts;
    this.sandbox.azure.put({ ...nic, ...(this.sandbox.azure.has(nic.id) && { createdTime: undefined }) }, vm);
  }

  failLaunch(message: string): void {
    this.#setCondition('Launched', {}, 'False', 'LaunchFailed', message);
  }

  recordLaunch(): void {
    this.#setCondition('Launched', { providerID: this.#parts.providerID });
  }

  join(): void {
    const { cluster } = this.sandbox;
    const { providerID } = this.#parts;
    const overrides = { spec: { taints: [BOOT_TAINT] } };
    const owner = node(this.name, { providerID, kubeletVersion: this.options.kubeletVersion, ageMs: 0, overrides });
    cluster.put(owner, lease(this.name, { owner, ageMs: 0 }));
    cluster.keepRenewing(this.name);
  }

  register(): void {
    const { finalizers, ownerReferences, labels } = this.#parts.node.metadata;
    this.#patch('nodes', this.name, { metadata: { finalizers, ownerReferences, labels }, spec: { taints: null } });
    this.#setCondition('Registered', { nodeName: this.name });
  }

  initialize(): void {
    this.#setCondition('Initialized');
    this.#setCondition('Ready');
  }

  deleteClaim(): void {
    this.#patch('nodeclaims', this.claimName, { metadata: { deletionTimestamp: ago(0) } });
  }

  /** A registered Node is held by its finalizer while it drains. */
  drainNode(): void {
    this.#patch('nodes', this.name, { metadata: { deletionTimestamp: ago(0) }, spec: { taints: [DISRUPTED_TAINT] } });
  }

  removeNode(): void {
    this.#remove('nodes', this.name);
    this.#remove('leases', this.name);
  }

  /** As a kubelet before 1.29 does when it finds both its Lease and its Node gone. */
  recreateLease(): void {
    this.sandbox.cluster.put(lease(this.name, { ageMs: 0 }));
  }

  terminate(): void {
    const { azure, cluster } = this.sandbox;
    const { vm, nic } = this.#parts;
    cluster.stopRenewing(this.name);
    for (const { id } of [vm, nic]) if (azure.has(id)) azure.remove(id);
  }

  finalize(): void {
    this.#remove('nodeclaims', this.claimName);
  }

  /** Dated now. */
  get #parts(): Machine {
    return machine(this.claimName, { ...this.options, ageMs: 0 });
  }

  #setCondition(type: string, fields: JsonObject = {}, status = 'True', reason?: string, message?: string): void {
    const changed = { type, status, reason: reason ?? type, message: message ?? '', lastTransitionTime: ago(0) };
    this.#conditions = this.#conditions.map((each) => (each.type === type ? changed : each));
    this.#patch('nodeclaims', this.claimName, { status: { ...fields, conditions: this.#conditions } });
  }

  #patch(resource: string, name: string, changes: JsonObject): void {
    if (this.sandbox.cluster.has(resource, name)) this.sandbox.cluster.patch(resource, name, changes);
  }

  #remove(resource: string, name: string): void {
    if (this.sandbox.cluster.has(resource, name)) this.sandbox.cluster.remove(resource, name);
  }
}
