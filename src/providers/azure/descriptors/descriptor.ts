import type * as z from 'zod';
import type { Json } from '../../../common/json.ts';
import { MINUTE, SECOND } from '../../../common/time.ts';
import type { LeakClues, LeakExplanation } from '../../../engine/model/leak.ts';
import type { ExportCommand, Source } from '../../../engine/model/source.ts';
import type { PollSchedule } from '../../../net/poll.ts';
import type { ArmApiName, ReadOnlyApiName } from '../client/resource-apis.ts';
import { AZURE_SIDE, isOfType, parseArmId } from '../id.ts';
import { nested, type ArmResource } from './fields.ts';

/** A type of Azure resource that Flotsam reads. Its permissions and its portal page follow from `type`. */
export interface ArmSource<T extends ArmResource = ArmResource> extends Source<T> {
  type: string;
  /** As in a sentence. */
  plural: string;
  /** The SDK's calls to get and list it. */
  api: ArmApiName | ReadOnlyApiName;
  exported: ExportCommand;
}

/** Everything about a type that Flotsam also deletes, but its rule. No other type can be named in a write. */
export interface ArmDescriptor<T extends ArmResource = ArmResource> extends ArmSource<T> {
  singular: string;
  /** The SDK's calls to get, list and delete it. */
  api: ArmApiName;
  /** The resource itself does not say when it was created. */
  lacksCreationTime?: boolean;
  deletion: {
    polling: PollSchedule;
    /** The error codes by which Azure says that it is in use. */
    inUseCodes: readonly string[];
    /** By error code, a refusal that ends by itself. */
    reservations?: Readonly<Record<string, { afterMs: number; reason: string } | undefined>>;
  };
  explainLeak(clues: LeakClues): LeakExplanation | undefined;
}

export function isDescriptor<T extends ArmResource>(source: ArmSource<T>): source is ArmDescriptor<T> {
  return 'deletion' in source;
}

export const NETWORK_POLLING: PollSchedule = { firstWaitMs: SECOND, maxWaitMs: 15 * SECOND, limitMs: 3 * MINUTE };
export const COMPUTE_POLLING: PollSchedule = { firstWaitMs: 2 * SECOND, maxWaitMs: 15 * SECOND, limitMs: 10 * MINUTE };

interface ArmType extends Omit<ArmDescriptor, 'side' | 'parse' | 'recognises' | 'backupBilling'> {
  /** One of these must be there. A row whose properties a query left out would otherwise look unattached. */
  provenBy: readonly string[];
}

export function armDescriptor<T extends ArmResource & { properties: Json }>(
  { provenBy, ...info }: ArmType & Pick<Source<NoInfer<T>>, 'backupBilling'>,
  schema: z.ZodType<T>,
): ArmDescriptor<T> {
  return { ...info, ...armParser(info.type, provenBy, schema), ...(info.lacksCreationTime && { withListed }) };
}

/** One that was made again under an old name never gets the old one's age. */
function withListed<T extends ArmResource & { properties: Json }>(direct: T, listed: T): ArmResource {
  if (direct.properties.resourceGuid !== listed.properties.resourceGuid) return direct;
  return { ...direct, createdTime: listed.createdTime, changedTime: listed.changedTime };
}

export function armParser<T extends ArmResource & { properties: Json }>(
  type: string,
  provenBy: readonly string[],
  schema: z.ZodType<T>,
): Pick<Source<T>, 'side' | 'parse' | 'recognises'> {
  return {
    side: AZURE_SIDE,
    parse(raw) {
      const resource = schema.parse(nested(raw));
      if (!isOfType(parseArmId(resource.id), type)) throw new Error(`id: not that of a ${type}`);
      if (provenBy.length > 0 && !provenBy.some((key) => resource.properties[key])) {
        throw new Error(`properties: ${provenBy.join(' and ')} are missing`);
      }
      return resource;
    },
    // `az resource list` prints null for the properties, and so says nothing about use.
    recognises: ({ id, properties }) => typeof id === 'string' && properties !== null && isOfType(parseArmId(id), type),
  };
}

export function azCommand(words: string): ExportCommand {
  return {
    command: ({ account = 'SUBSCRIPTION', group = 'GROUP' }) =>
      `az ${words} --subscription ${account} -g ${group} -o json`,
  };
}
