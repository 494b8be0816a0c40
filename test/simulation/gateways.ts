// In-memory gateways that promise what the real ones do, and no more.
import { UserError } from '../../src/common/errors.ts';
import type { Fetched, Item, Reading, Source } from '../../src/engine/model/source.ts';
import type { Gateway, WriteResult } from '../../src/engine/sweep/gateway.ts';
import type { Clearance } from '../../src/engine/sweep/recheck.ts';
import type { KubeSource } from '../../src/providers/kubernetes/object.ts';
import type { KubeRequest } from '../../src/providers/kubernetes/writes.ts';
import type { Evidence } from './oracle.ts';
import type { Process } from './process.ts';
import type { CloudModel } from './stories/model.ts';
import type { Fault } from './world/faults.ts';
import type { Thing, Version } from './world/thing.ts';
import { MINUTE, SECOND } from './world/timeline.ts';
import type { World } from './world/world.ts';

const GAP = { error: 'A fault struck.', fix: 'Try again.' };
const DONE: WriteResult = { status: 'done' };
const GONE: WriteResult = { status: 'gone' };
const CONFLICT: WriteResult = { status: 'retry', afterMs: 0, reason: 'It has changed.', declined: true };

abstract class SimulatedGateway implements Gateway {
  protected readonly world: World;
  private readonly ailing = new Map<Source, Fault>();

  constructor(protected readonly process: Process) {
    this.world = process.world;
  }

  protected abstract get home(): string;
  protected abstract get serverTime(): number;
  /** Whether a direct read of given ids asks for each by itself. */
  protected abstract readsByName(source: Source): boolean;
  protected abstract carryOut(request: unknown, evidence: Evidence | undefined): WriteResult;

  list<T extends Item>(source: Source<T>): Promise<Reading<T>> {
    return this.process.request(() => this.serveList(source, this.indexed(source)));
  }

  listDirectly<T extends Item>(source: Source<T>, ids: readonly string[] | undefined): Promise<Reading<T>> {
    return this.process.request(() => {
      this.process.batchReads.set(source.name, this.world.moment());
      if (!ids || !this.readsByName(source)) return this.serveList(source, this.relisted(source));
      if (ids.some((id) => this.isForbidden(source, id))) return { status: 'forbidden', ...GAP };
      return this.serveList(source, this.named(source, ids));
    });
  }

  listBy<T extends Item>(source: Source<T>, key: string): Promise<Reading<T>> {
    return this.process.request(() => {
      this.process.batchReads.set(source.name, this.world.moment());
      return this.serveList(
        source,
        this.current(source, ({ hidden, filters }) => !hidden && filters.includes(key)),
      );
    });
  }

  get<T extends Item>(source: Source<T>, id: string): Promise<Fetched<T>> {
    const { process, world } = this;
    return process.request(() => {
      process.trace?.(`get ${id}`);
      if (world.faults.strikes('throttling', 0.05)) return { status: 'failed', ...GAP };
      if (this.isForbidden(source, id)) return { status: 'forbidden', ...GAP };
      const { batchReads: others } = process;
      const moment = world.moment();
      if (process.unread.delete(id)) process.evidence.set(id, { list: source.name, moment, at: world.now, others });
      else if (!others.has(source.name)) others.set(source.name, moment);
      const [item] = this.named(source, [id]);
      return item ? { status: 'found', item, raw: item, serverTime: this.serverTime } : { status: 'missing' };
    });
  }

  async prepare(): Promise<void> {
    const { process, world } = this;
    process.batchReads = new Map();
    if (!world.faults.strikes('throttling', 0.2)) return;
    await process.clock.sleep(process.random.between(SECOND, 30 * SECOND));
    if (process.random.chance(0.1)) throw new UserError('signed-out', 'The token has expired.', 'Sign in.');
  }

  sendWrite({ item, write }: Clearance): Promise<WriteResult> {
    const { process } = this;
    const evidence = process.evidence.get(item.id);
    const intent = process.intents.indexOf(`${item.id} ${write.summary}`);
    if (intent >= 0) process.intents.splice(intent, 1);
    // An Event that records a failure destroys nothing, and follows a reply that may have taken long.
    const needsEvidence = (write.request as Partial<KubeRequest>).verb !== 'create';
    process.oracle.inspectDeparture(write.summary, { isJournaled: intent >= 0, needsEvidence, evidence });
    return this.send(write.summary, write.request, evidence);
  }

  send(summary: string, request: unknown, evidence: Evidence | undefined): Promise<WriteResult> {
    const { process } = this;
    const { faults } = this.world;
    process.mayHalt();
    return process.request(() => {
      process.trace?.(summary);
      if (faults.strikes('throttling', 0.3)) {
        return {
          status: 'retry',
          afterMs: process.random.pick([SECOND, 2 * MINUTE]),
          reason: 'Throttled.',
          declined: true,
        };
      }
      if (!faults.strikes('lost reply', 0.4)) return this.carryOut(request, evidence);
      if (process.random.chance(0.7)) this.carryOut(request, evidence);
      return { status: 'retry', afterMs: 2 * SECOND, reason: 'No reply came.' };
    });
  }

  /** What a scan is told. */
  protected indexed<T extends Item>(source: Source<T>): T[] {
    return this.listed(source);
  }

  /** What a re-check is told. */
  protected relisted<T extends Item>(source: Source<T>): T[] {
    return this.listed(source);
  }

  protected listed<T extends Item>(source: Source<T>): T[] {
    return this.current(source, ({ hidden }) => hidden === undefined);
  }

  private named<T extends Item>(source: Source<T>, ids: readonly string[]): T[] {
    const keys = ids.map((id) => id.toLowerCase());
    return this.current(source, ({ id, hidden }) => hidden !== 'wholly' && keys.includes(id.toLowerCase()));
  }

  private isForbidden({ name }: Source, id: string): boolean {
    return this.world.find(this.home, name, id)?.hidden === 'by a proxy';
  }

  protected current<T extends Item>(source: Source<T>, isVisible: (thing: Thing) => boolean): T[] {
    const { home } = this;
    const items: T[] = [];
    for (const thing of this.world.everIn(source.name)) {
      if (!thing.exists || thing.home !== home || !isVisible(thing)) continue;
      thing.refresh?.();
      items.push(parsed(source, thing.versions.at(-1)!));
    }
    return items;
  }

  protected serveList<T extends Item>(source: Source<T>, items: T[]): Reading<T> {
    const { faults } = this.world;
    const { random, trace } = this.process;
    trace?.(`list ${source.name}: ${items.length}`);
    // A missing right or a broken page tends to last, so that scan and re-check meet it alike.
    const strikes = (fault: Fault, probability: number): boolean => {
      const isStruck = faults.strikes(fault, this.ailing.get(source) === fault ? 0.8 : probability);
      if (isStruck) this.ailing.set(source, fault);
      return isStruck;
    };
    if (strikes('forbidden list', 0.08)) return { status: 'forbidden', ...GAP };
    if (faults.strikes('throttling', 0.02)) return { status: 'failed', ...GAP };
    if (items.length > 0 && strikes('truncated list', 0.15)) {
      return { status: 'partial', found: items.slice(0, random.between(0, items.length - 1)), ...GAP };
    }
    return { status: 'ok', items, serverTime: this.serverTime };
  }
}

export class ClusterGateway extends SimulatedGateway {
  protected get home(): string {
    return this.process.answering;
  }

  protected get serverTime(): number {
    return this.world.now;
  }

  /** Only a list tells an absent CRD from a missing object. */
  protected readsByName(source: Source): boolean {
    return !(source as KubeSource).type.isCustom;
  }

  protected override serveList<T extends Item>(source: Source<T>, items: T[]): Reading<T> {
    const { type } = source as Source as KubeSource;
    const isUninstalled = type.isCustom && !this.world.isInstalled(source.name);
    return isUninstalled ? { status: 'absent' } : super.serveList(source, items);
  }

  protected carryOut(untyped: unknown, evidence: Evidence | undefined): WriteResult {
    const request = untyped as KubeRequest;
    if (request.verb === 'create') return DONE;
    const { world, process } = this;
    const { type, namespace, name } = request;
    const id = [type.plural, namespace, name].filter(Boolean).join('/');
    const target = world.find(this.home, type.name ?? type.plural, id);
    if (!target) return GONE;

    const version = String(target.versions.length);
    let { finalizers } = target;
    if (request.verb === 'delete') {
      if ((request.uid ?? target.uid) !== target.uid || (request.resourceVersion ?? version) !== version)
        return CONFLICT;
    } else {
      for (const { op, path, value } of request.operations) {
        const [, , field, index] = path.split('/');
        const actual = { uid: target.uid, resourceVersion: version }[field!] ?? finalizers[Number(index)];
        if (op === 'test' && actual !== value) return CONFLICT;
        if (op === 'remove') finalizers = finalizers.filter((_, at) => at !== Number(index));
      }
    }

    const { oracle, consent } = process;
    oracle.inspectArrival({ target, evidence, consent, hasPrecondition: true, wasRefused: false });
    target.finalizers = finalizers;
    if (request.verb === 'delete') target.deletingSince ??= world.now;
    if (target.deletingSince !== undefined && finalizers.length === 0) process.destroy(target);
    else world.publish(target);
    if (target.exists && request.verb === 'delete') target.afterDelete?.();
    const isHeld = target.exists && request.verb === 'delete' && !request.leavesFinalizers;
    return isHeld ? { status: 'deferred', afterMs: 30 * SECOND, reason: 'A finalizer holds it.' } : DONE;
  }
}

export class CloudGateway extends SimulatedGateway {
  constructor(
    process: Process,
    private readonly model: CloudModel,
    protected readonly home: string,
  ) {
    super(process);
  }

  protected get serverTime(): number {
    return this.world.now + this.world.cloudLeadMs;
  }

  protected readsByName(): boolean {
    return true;
  }

  protected override indexed<T extends Item>(source: Source<T>): T[] {
    if (!this.model.hasIndex) return this.listed(source);
    const { world } = this;
    const { random } = this.process;
    const asOf = world.now - (world.faults.strikes('index lag', 0.5) ? random.between(SECOND, 40 * MINUTE) : 0);
    return world.everIn(source.name).flatMap((thing) => {
      const version = thing.versions.findLast(({ at }) => at <= asOf);
      if (!version || thing.hidden || thing.home !== this.home || (thing.goneAt ?? Infinity) <= asOf) return [];
      return !thing.isAlwaysIndexed && world.faults.strikes('skipped rows', 0.2) ? [] : [parsed(source, version)];
    });
  }

  protected override relisted<T extends Item>(source: Source<T>): T[] {
    const items = this.listed(source);
    return this.model.relistsWithoutTags?.includes(source.name)
      ? items.map((item) => source.parse({ ...item, Tags: undefined }))
      : items;
  }

  protected override current<T extends Item>(source: Source<T>, isShown: (thing: Thing) => boolean): T[] {
    const { now, faults } = this.world;
    const { hidesNewForMs, readDirectly } = this.model;
    const isVisible = (thing: Thing): boolean =>
      isShown(thing) && (now - thing.createdAt >= (hidesNewForMs ?? 0) || !faults.strikes('index lag', 0.7));
    const items = super.current(source, isVisible);
    return readDirectly ? items.map(readDirectly) : items;
  }

  protected carryOut(request: unknown, evidence: Evidence | undefined): WriteResult {
    const { world, process } = this;
    const { verb, list, id } = this.model.decode(request);
    const found = world.find(this.home, list, id);
    const target = found?.hidden === 'wholly' ? undefined : found;
    if (verb === 'snapshot') {
      if (!target) return { status: 'failed', reason: 'There is no such disk.', fix: 'Scan again.' };
      target.hasSnapshot = true;
      return DONE;
    }
    if (!target) return GONE;

    const reservedMs = target.reservedUntil - world.now;
    const isHeld = target.isHeld || world.now < target.releasedAt;
    const wasRefused = isHeld || reservedMs > 0;
    process.oracle.inspectArrival({ target, evidence, consent: process.consent, hasPrecondition: false, wasRefused });
    if (isHeld) return { status: 'kept', reason: 'It is in use.' };
    if (reservedMs > 0) return { status: 'deferred', afterMs: 3 * MINUTE, reason: 'It is reserved.', declined: true };
    process.destroy(target);
    return DONE;
  }
}

function parsed<T extends Item>(source: Source<T>, version: Version): T {
  return (version.parsed ??= source.parse(version.wire)) as T;
}
