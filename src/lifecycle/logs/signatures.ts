import type { Confidence } from '../../engine/model/finding.ts';
import type { LogRecord, Step } from './records.ts';

/** The marks that a race leaves in a log. */
export interface Signature {
  confidence: Confidence;
  /** The line that shows the damage comes first. */
  records: [LogRecord, ...LogRecord[]];
}

export function firstOf(records: readonly LogRecord[], step: Step): LogRecord | undefined {
  return records.find((record) => record.step === step);
}

/**
 * A claim was finalized without the instance that was being launched for it. Takes one claim's records, oldest first.
 * https://github.com/kubernetes-sigs/karpenter/pull/1721
 */
export function launchRace(records: readonly LogRecord[]): Signature | undefined {
  const [logged, audited] = [loggedLaunchRace(records), auditedLaunchRace(records)];
  if (!logged || !audited) return logged ?? audited;
  return { confidence: 'proven', records: [...logged.records, ...audited.records] };
}

function loggedLaunchRace(records: readonly LogRecord[]): Signature | undefined {
  const launched = firstOf(records, 'launched');
  const finalizations = records.filter((record) => record.step === 'finalized');
  const [finalized] = finalizations;
  if (!launched || !finalized || finalizations.some((record) => record.providerId)) return undefined;
  // Only a claim that holds its providerID can register, so the line merely left the field out.
  if (firstOf(records, 'registered') ?? firstOf(records, 'initialized')) return undefined;
  return { confidence: finalized.providerId === '' ? 'proven' : 'likely', records: [finalized, launched] };
}

function auditedLaunchRace(records: readonly LogRecord[]): Signature | undefined {
  const deleted = firstOf(records, 'claim-deleted');
  if (!deleted) return undefined;
  const losses = records.slice(records.indexOf(deleted)).filter((record) => record.step === 'claim-write-lost');
  const lost = losses.find((record) => record.providerId) ?? losses[0];
  if (!lost || deleted.providerId) return undefined;

  // A status write whose body was not logged may have held the providerID, as may one from before the log began.
  const written = records.some((record) => record.step === 'claim-status-written' && record.providerId !== '');
  if (written || (!firstOf(records, 'claim-created') && deleted.providerId !== '')) return undefined;
  // Karpenter itself deletes a claim whose launch has failed, and then has nothing to lose.
  if (deleted.byKarpenter && !lost.providerId) return undefined;
  return { confidence: lost.providerId ? 'proven' : 'likely', records: [lost, deleted] };
}

/**
 * A claim became Initialized before it was Registered.
 * https://github.com/kubernetes-sigs/karpenter/pull/1807
 */
export function initializedEarly(records: readonly LogRecord[]): Signature | undefined {
  const initialized = firstOf(records, 'initialized');
  if (!initialized) return undefined;
  const registered = firstOf(records, 'registered');
  if (registered) {
    const isLate = records.indexOf(registered) > records.indexOf(initialized);
    return isLate ? { confidence: 'proven', records: [initialized, registered] } : undefined;
  }
  // In a log that begins partway through a claim's life, the line is missing for no reason but that.
  const start = firstOf(records, 'launched') ?? firstOf(records, 'created');
  return start && { confidence: 'possible', records: [initialized, start] };
}

export interface LeaseRace {
  deleted: LogRecord;
  recreated: LogRecord;
  /** The log shows the Node's whole life, and so every patch of it. */
  sawCreation: boolean;
  wasPatched: boolean;
  /** The garbage collector's delete of the first Lease. */
  collected?: LogRecord;
}

/**
 * A kubelet made its Lease again after its Node was deleted. Takes one Node name's records, oldest first.
 * https://github.com/kubernetes-sigs/karpenter/pull/1807
 */
export function leaseRace(records: readonly LogRecord[]): LeaseRace | undefined {
  let race: LeaseRace | undefined;
  let life: Partial<Record<Step, LogRecord>> = {};
  for (const record of records) {
    const deleted = life['node-deleted'];
    if (record.step === 'node-created') {
      // The name has a Node again, which adopts the Lease.
      race = undefined;
      life = {};
    } else if (record.step === 'lease-created' && deleted && life['lease-deleted']) {
      const wasPatched = life['node-patched'] !== undefined;
      race ??= {
        deleted,
        recreated: record,
        collected: life['lease-deleted'],
        wasPatched,
        sawCreation: 'node-created' in life,
      };
    }
    const isLatePatch = record.step === 'node-patched' && deleted !== undefined;
    if (record.step && !isLatePatch) life[record.step] ??= record;
  }
  return race;
}
