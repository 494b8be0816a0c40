import type { ListOptions } from '../../../engine/model/ports.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import type { Gateway, WriteResult } from '../../../engine/sweep/gateway.ts';
import type { Clearance } from '../../../engine/sweep/recheck.ts';
import { isDescriptor, NETWORK_POLLING, type ArmSource } from '../descriptors/descriptor.ts';
import type { ArmResource } from '../descriptors/fields.ts';
import { resourceGroups } from '../descriptors/resource-group.ts';
import type { AzureScope } from '../scope.ts';
import type { AzureRequest } from '../writes.ts';
import type { Arm } from './arm.ts';
import { DirectReader } from './direct.ts';
import { ScanLister } from './scan-lister.ts';
import { Writer } from './writer.ts';

/** The re-check's GET, one poll, and a share of its batch's witnesses. */
const READS_PER_DELETE = 2.05;

export class AzureGateway implements Gateway {
  private readonly direct: DirectReader;
  private readonly lister: ScanLister;
  private readonly writer: Writer;
  /** What the last batch spent on witnesses, which is the best guess at what the next will. */
  private witnessReads = 0;

  constructor(
    private readonly arm: Arm,
    scope: AzureScope,
  ) {
    this.direct = new DirectReader(arm, scope);
    this.lister = new ScanLister(arm, this.direct, scope);
    this.writer = new Writer(arm, this.direct);
  }

  async list<T extends Item>(source: Source<T>, options: ListOptions): Promise<Reading<T>> {
    if (isGroup(source)) return this.readGroup(source, options);
    const armSource = asArm(source);
    // A group has a handful of load balancers, which are not worth a query of Resource Graph's small quota.
    return isDescriptor(armSource)
      ? this.lister.list(armSource, options)
      : this.direct.list(armSource, { signal: options.signal });
  }

  listDirectly<T extends Item>(
    source: Source<T>,
    ids: readonly string[] | undefined,
    signal?: AbortSignal,
  ): Promise<Reading<T>> {
    const armSource = asArm(source);
    if (!ids) return this.direct.list(armSource, { signal, slot: 'prepaid' });
    const { pages, gets } = this.direct.planCover(armSource, ids);
    this.witnessReads += pages + gets.length;
    return this.direct.cover(armSource, ids, { signal, slot: 'prepaid' });
  }

  get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>> {
    const options = { signal, slot: 'prepaid' } as const;
    if (isGroup(source)) return this.direct.getGroup(source, options);
    return this.direct.get(asArm(source), source.outerIdOf?.(id) ?? id, options);
  }

  async prepare({ reads, writes }: { reads: number; writes: number }, signal?: AbortSignal): Promise<void> {
    const { arm, witnessReads } = this;
    this.witnessReads = 0;
    // A sign-in can take minutes, so it comes before the slots, and is looked at again after the wait for them.
    await arm.tokens.fresh();
    await Promise.all([arm.reads.prepay(reads + witnessReads, signal), arm.deletes.prepay(writes, signal)]);
    await arm.tokens.fresh();
  }

  sendWrite({ write }: Clearance, stopWaiting: AbortSignal): Promise<WriteResult> {
    return this.writer.send(write.request as AzureRequest, this.arm.untilClosed(stopWaiting));
  }

  estimateMs(writes: number): number {
    const { reads, deletes } = this.arm;
    return (
      Math.max(reads.estimateMs(writes * READS_PER_DELETE), deletes.estimateMs(writes)) + NETWORK_POLLING.firstWaitMs
    );
  }

  /** Its tags can only add proof, so doing without them is safe and leaves the scan complete. */
  private async readGroup<T extends Item>(source: Source<T>, { signal }: ListOptions): Promise<Reading<T>> {
    const fetched = await this.direct.getGroup(source, { signal });
    if (fetched.status === 'found') return { status: 'ok', items: [fetched.item] };
    const notice = "The resource group's own tags could not be read, so they did not help to prove ownership.";
    // Whatever else stops this read stops the others too, and they report it.
    return { status: 'ok', items: [], notice: fetched.status === 'forbidden' ? notice : undefined };
  }
}

/** The engine hands a gateway only the sources of its own side. */
function asArm<T extends Item>(source: Source<T>): ArmSource<T & ArmResource> {
  return source as ArmSource<T & ArmResource>;
}

function isGroup(source: Source): boolean {
  return source === resourceGroups;
}
