import type { Cloud, MachineCatalog } from '../../engine/cloud.ts';
import { ask, Facts, valueOf, type SourceFacts } from '../../engine/facts.ts';
import type { Binding, Kind, Progress, RuleContext, Witness, Write } from '../../engine/kind.ts';
import type { Resource } from '../../engine/resource.ts';
import type { Source } from '../../engine/source.ts';
import type { CloudScope } from '../../engine/target.ts';
import { clear, objection, type Check } from '../../engine/verdict.ts';
import { MACHINE_WITNESSES } from '../../kubernetes/machine.ts';

const CHECK = 'Instance';

/** What ending a machine would mean. */
export interface Termination {
  checks: Check[];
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

  checkGone(providerId: string | undefined, { facts }: RuleContext): Check {
    const id = this.idOf(providerId);
    if (id === undefined) return this.outOfReach(providerId);
    return ask(CHECK, this.catalog.find(facts, id), {
      found: ({ name }) => objection('blocked', `Its instance ${name} still exists.`),
      missing: () => clear('Its instance is gone.'),
    });
  }

  /** Judges the machine by its own rule, as it would be once its claim and Node are gone, and passes on every objection. */
  assessTermination(providerId: string | undefined, context: RuleContext): Termination {
    const id = this.idOf(providerId) ?? '';
    const machine = valueOf(this.catalog.find(context.facts, id));
    const item = valueOf(context.facts.byId(this.catalog.source, id));
    if (!machine || !item) return { checks: [this.checkGone(providerId, context)], takes: [] };

    const heading = { check: CHECK, source: this.catalog.source.name };
    const resource = this.kind.describe(item, context.target);
    if (!resource) {
      const unknown = `${machine.name} is not a machine that Flotsam can judge. Remove it yourself first.`;
      return { checks: [{ ...heading, ...objection('blocked', unknown) }], takes: [] };
    }
    const ownerless = { ...context, facts: context.facts.derive(withoutOwners) };
    const { checks, takes = [] } = this.kind.judge(item, ownerless);
    const objections = checks.filter(({ verdict }) => verdict);
    const state =
      machine.state === 'terminating'
        ? objection('in-flight', `${machine.name} is being terminated: run this again when it is gone.`)
        : clear(`${machine.name} exists, and will be terminated.`);
    return {
      checks: [
        { ...heading, ...state },
        ...objections.map((check) => ({ ...check, found: `${machine.name}: ${check.found}` })),
      ],
      takes: [resource, ...takes],
      nextWrite: ({ done, backUpFirst }) => {
        const own = done.filter(({ side }) => side === this.kind.side);
        return { ...this.kind.nextWrite(item, ownerless, { done: own, backUpFirst }), last: false };
      },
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

/** A rule need not look at what goes with a machine that is in use, so it must not see the owners under repair. */
function withoutOwners({ bySource }: Facts): Facts {
  const none: SourceFacts = { reading: { status: 'ok', items: [] } };
  return new Facts(new Map([...bySource, ...MACHINE_WITNESSES.map(({ source }) => [source, none] as const)]));
}
