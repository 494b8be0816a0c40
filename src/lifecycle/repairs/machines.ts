import { sentenceOf } from '../../common/next-step.ts';
import { formatDuration } from '../../common/time.ts';
import { ask, valueOf } from '../../engine/model/facts.ts';
import type { Assessment, Binding, Kind, Progress, RuleContext, Witness, Write } from '../../engine/model/kind.ts';
import type { MachineCatalog } from '../../engine/model/machine.ts';
import { withTakenSubnets, type Resource } from '../../engine/model/resource.ts';
import type { Source } from '../../engine/model/source.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import { clear, objection, type Check } from '../../engine/model/verdict.ts';
import type { Cloud } from '../../providers/cloud.ts';
import { objectId } from '../../providers/kubernetes/object.ts';
import { isWorkload, type Pod } from '../../providers/kubernetes/pods.ts';
import { checkBoundPods, signsOfLife } from '../../providers/kubernetes/signs-of-life.ts';
import { nodes, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import { deletedAt } from '../cluster/karpenter.ts';

const CHECK = 'Instance';

/** What ending a machine would mean. */
export interface Termination extends Omit<Assessment, 'reason'> {
  takes: Resource[];
  /** Set while the machine exists. */
  nextWrite?(progress: Progress): Write;
}

/** One cloud scope's machines, as repairs see them. Each is judged and removed by its own kind. */
export class Machines {
  private constructor(
    private readonly catalog: MachineCatalog,
    private readonly kind: Kind,
    private readonly scope: CloudScope,
  ) {}

  static of(cloud: Cloud | undefined, scope: CloudScope | undefined): Machines | undefined {
    const kind = cloud?.kinds.find(({ isMachine, candidates }) => isMachine && candidates === cloud.machines?.source);
    return cloud?.machines && kind && scope && new Machines(cloud.machines, kind, scope);
  }

  get binding(): Binding<unknown> | undefined {
    return this.kind.binding;
  }

  /** Reads the one machine by its id, since a list may be filtered by tags that it has lost. */
  witness<T>(providerIdOf: (item: T) => string | undefined): Witness<T> {
    return { source: this.catalog.source, only: (item) => [this.idOf(providerIdOf(item)) ?? []].flat() };
  }

  /** The witnesses of a repair that may end a machine: its own, and all that the machine's rule consults. */
  witnessesToEnd<T>(providerIdOf: (item: T) => string | undefined, own: readonly Source[]): Witness<T>[] {
    const others = new Set([...own, ...this.kind.witnesses.map(({ source }) => source)]);
    others.delete(this.catalog.source);
    return [this.witness(providerIdOf), ...[...others].map((source) => ({ source }))];
  }

  checkGone(providerId: string | undefined, { facts, binding }: RuleContext): Check {
    const id = this.idOf(providerId);
    if (id === undefined) return this.outOfReach(providerId);
    const gap = this.binding?.gap?.(binding);
    if (gap)
      return {
        check: CHECK,
        source: this.catalog.source.name,
        ...objection('unknown', `${gap.error} ${sentenceOf(gap.fix)}`),
      };
    return ask(CHECK, this.catalog.find(facts, id), {
      found: ({ name }) => objection('blocked', `Its instance ${name} still exists.`),
      missing: () => clear('Its instance is gone.'),
    });
  }

  /** Judges the claim's machine by its own rule, as it would be without that claim, and passes on every objection. */
  assessTermination(claim: NodeClaim, context: RuleContext): Termination {
    const id = this.idOf(claim.status.providerID) ?? '';
    const machine = valueOf(this.catalog.find(context.facts, id));
    const item = valueOf(context.facts.byId(this.catalog.source, id));
    if (!machine || !item) return this.assessGone(claim, context);

    const heading = { check: CHECK, source: this.catalog.source.name };
    const resource = this.kind.describe(item, context.target);
    if (!resource) {
      const unknown = `${machine.name} is not a machine that Flotsam can judge. Remove it yourself first.`;
      return { checks: [{ ...heading, ...objection('blocked', unknown) }], takes: [] };
    }
    const ownerless = { ...context, endedOwner: claim.id };
    const {
      checks,
      takes = [],
      placement,
      absences,
      questions,
      protectedWith = [],
      lastActiveAt,
    } = this.kind.judge(item, ownerless);
    const objections = checks.filter(({ verdict }) => verdict).map((check) => aboutMachine(machine.name, check));
    const state =
      machine.state === 'terminating'
        ? objection('in-flight', `${machine.name} is being terminated: run this again when it is gone.`)
        : clear(`${machine.name} exists, and will be terminated.`);
    return {
      checks: [{ ...heading, ...state }, ...objections, ...this.checkSilence(machine.name, lastActiveAt, context.now)],
      absences,
      questions,
      protectedWith: [...protectedWith, ...absentNodeOf(claim, protectedWith)],
      lastActiveAt,
      takes: [withTakenSubnets({ ...resource, ...placement }, takes), ...takes],
      nextWrite: ({ done, snapshotFirst }) => {
        const own = done.filter(({ side }) => side === this.kind.side);
        return { ...this.kind.nextWrite(item, ownerless, { done: own, snapshotFirst }), last: false };
      },
    };
  }

  /** A kubelet that has just fallen silent may only be cut off, so a repair waits as long as a sweep would. */
  private checkSilence(name: string, lastActiveAt: number | undefined, now: number): Check[] {
    const silentMs = now - (lastActiveAt ?? -Infinity);
    const leftMs = this.kind.grace.ms - silentMs;
    if (leftMs <= 0) return [];
    const found = `${name} was last active ${formatDuration(silentMs)} ago and may only be cut off: look again in ${formatDuration(leftMs)}.`;
    return [{ check: 'Silence', source: 'clock', ...objection('in-flight', found) }];
  }

  /** A cloud can hide a machine or answer for the wrong one, so signs of life outrank its "gone". */
  private assessGone({ status }: NodeClaim, context: RuleContext): Termination {
    const life = signsOfLife(status.providerID, [status.nodeName], context);
    // With no kubelet to confirm it, an evicted pod stays Terminating until its Node goes.
    const matters = (pod: Pod): boolean => isWorkload(pod) && deletedAt(pod) === undefined;
    const names = life.nodes.map(({ metadata }) => metadata.name);
    const bound = checkBoundPods(
      names,
      context.facts,
      (found) => objection('blocked', `${found} Move them first.`),
      matters,
    );
    return {
      checks: [...life.checks, this.checkGone(status.providerID, context), ...bound.checks],
      absences: life.absences,
      questions: bound.questions,
      protectedWith: life.protectedWith,
      takes: [],
    };
  }

  private idOf(providerId: string | undefined): string | undefined {
    return providerId ? this.catalog.idOf(providerId, this.scope) : undefined;
  }

  private outOfReach(providerId: string | undefined): Check {
    const found = providerId
      ? `${providerId} is outside the connected cloud scope, so its state cannot be read.`
      : 'It has no providerID, so an instance may still be launching for it, or may exist unrecorded.';
    return { check: CHECK, source: this.catalog.source.name, ...objection('unknown', found) };
  }
}

/** A policy that names a claim's Node means its machine, also once that Node is gone. */
function absentNodeOf({ status: { nodeName: name } }: NodeClaim, present: readonly Resource[]): Resource[] {
  if (!name || present.some((resource) => resource.kind === 'node' && resource.name === name)) return [];
  return [{ kind: 'node', id: objectId(nodes.type, { name }), name, marks: {} }];
}

/** A repair is confirmed by its claim, so it never ends a machine that would have to be reviewed by its own name. */
function aboutMachine(name: string, check: Check): Check {
  if (check.verdict !== 'review') return { ...check, found: `${name}: ${check.found}` };
  return { ...check, ...objection('blocked', `${name}: ${check.found} Settle that, or end the machine yourself.`) };
}
