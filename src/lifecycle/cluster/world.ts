import { groupBy } from '../../common/collections.ts';
import { valueOf, type Facts } from '../../engine/model/facts.ts';
import type { Machine, MachineCatalog } from '../../engine/model/machine.ts';
import { seenItems } from '../../engine/model/source.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import type { Check } from '../../engine/model/verdict.ts';
import type { Judgement } from '../../engine/scan/judge.ts';
import { machineKey, nodesOfMachine } from '../../providers/kubernetes/lookups.ts';
import { signsOfLife } from '../../providers/kubernetes/signs-of-life.ts';
import { nodeClaims, nodes, type KubeNode, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import type { Versions } from '../diagnosis.ts';
import { LogIndex } from '../logs/log-index.ts';
import { controllerState, type ControllerState } from './controller.ts';
import { detectVersions } from './versions.ts';

export interface CloudView {
  catalog: MachineCatalog;
  scope: CloudScope;
  /** Direct reads of machines that the scan did not list. */
  confirmed?: Facts;
}

export interface WorldInput {
  facts: Facts;
  now: number;
  /** The files do not say when they were captured, so `now` may be much later than what they show. */
  isClockGuessed?: boolean;
  /** With a guessed clock, the earliest that the capture can have been. Without it, no age is proven. */
  capturedAfter?: number;
  logIndex?: LogIndex;
  cloud?: CloudView;
  /** The user declared the cluster gone. */
  isRetired?: boolean;
  /** By `idKey`. */
  judgements?: ReadonlyMap<string, Judgement>;
}

export type MachineState =
  | { state: 'exists'; machine: Machine; source: string }
  /** A direct read did not find it, or the cloud lists it as terminated, which is final. */
  | { state: 'gone'; source: string; isListed: boolean }
  /** A list lacks it, which an index that lags explains just as well. */
  | { state: 'unlisted'; source: string }
  | { state: 'unknown' };

/** Everything that the checks may look at. */
export class World {
  readonly facts: Facts;
  readonly now: number;
  readonly isClockGuessed: boolean;
  /** Set when the clock is guessed. */
  readonly capturedAfter?: number;
  readonly logIndex: LogIndex;
  readonly cloud?: CloudView;
  readonly isRetired: boolean;
  readonly judgements: ReadonlyMap<string, Judgement>;
  readonly versions: Versions;
  readonly controller: ControllerState;
  /** Those that were seen. To show that one does not exist, use a look-up. */
  readonly claims: readonly NodeClaim[];
  readonly nodes: readonly KubeNode[];

  constructor(private readonly input: WorldInput) {
    const {
      facts,
      now,
      logIndex = new LogIndex(),
      cloud,
      isRetired = false,
      judgements = new Map<string, Judgement>(),
    } = input;
    this.facts = facts;
    this.now = now;
    this.isClockGuessed = input.isClockGuessed ?? false;
    this.capturedAfter = this.isClockGuessed ? Math.min(input.capturedAfter ?? 0, now) : undefined;
    this.logIndex = logIndex;
    this.cloud = cloud;
    this.isRetired = isRetired;
    this.judgements = judgements;
    this.versions = detectVersions(facts, logIndex);
    this.controller = controllerState(facts, now, this.capturedAfter);
    this.claims = seenItems(facts.read(nodeClaims));
    this.nodes = seenItems(facts.read(nodes));
  }

  /** The same, had it been captured at another time. */
  at(now: number): World {
    return now === this.now ? this : new World({ ...this.input, now });
  }

  /** How long ago it was. What has no time is taken to be old. */
  ageOf(time: number | undefined): number {
    return this.now - (time ?? -Infinity);
  }

  nodesOf(claim: NodeClaim): readonly KubeNode[] {
    return valueOf(nodesOfMachine(this.facts, claim.status.providerID)) ?? [];
  }

  /** What shows that a kubelet still runs on the claim's machine. No repair ends such a machine. */
  signOfLife({ status }: NodeClaim): Check | undefined {
    const { checks } = signsOfLife(status.providerID, [status.nodeName], this);
    const sign = checks.find(({ verdict }) => verdict === 'in-use');
    return sign && { check: sign.check, source: sign.source, found: sign.found };
  }

  /** Also from a list that is not whole. */
  claimOf(node: KubeNode): NodeClaim | undefined {
    return this.facts.derive(claimsSeenByMachine).get(machineKey(node.spec.providerID) ?? '')?.[0];
  }

  machineId(providerId: string | undefined): string | undefined {
    return providerId ? this.cloud?.catalog.idOf(providerId, this.cloud.scope) : undefined;
  }

  machine(providerId: string | undefined): MachineState {
    return this.machineWithId(this.machineId(providerId));
  }

  machineWithId(id: string | undefined): MachineState {
    if (!this.cloud || id === undefined) return { state: 'unknown' };
    const { catalog, confirmed } = this.cloud;
    const direct = confirmed && catalog.find(confirmed, id);
    const isListedIn = (facts: Facts | undefined): boolean => facts?.byId(catalog.source, id).state === 'found';
    if (direct?.state === 'missing') return { state: 'gone', source: direct.source, isListed: isListedIn(confirmed) };
    const lookup = direct?.state === 'found' ? direct : catalog.find(this.facts, id);
    if (lookup.state === 'found') return { state: 'exists', machine: lookup.value, source: lookup.source };
    if (lookup.state !== 'missing') return { state: 'unknown' };
    const { source } = lookup;
    return isListedIn(this.facts) ? { state: 'gone', source, isListed: true } : { state: 'unlisted', source };
  }
}

function claimsSeenByMachine(facts: Facts): ReadonlyMap<string, readonly NodeClaim[]> {
  return groupBy(seenItems(facts.read(nodeClaims)), ({ status }) => machineKey(status.providerID));
}
