import { Recording } from '../recording/recording.ts';
import { ErrorRuns } from './error-runs.ts';
import type { LogRecord, Step } from './records.ts';
import { firstOf, initializedEarly, launchRace, leaseRace } from './signatures.ts';

/** A gigabyte of logs can name half a million claims. Both halves of a race lie far closer together than this. */
const MAX_ORDINARY_STORIES = 4_000;
/** A name that is reused, or a Lease that two parties fight over, must not grow without end. */
const MAX_RECORDS_PER_STORY = 64;

/** Of a run of these, the newest says most. Of any other step, the first does. */
const NEWEST_WINS: ReadonlySet<Step | undefined> = new Set(['launch-failed', 'error', 'claim-patched']);

/** The records of each name, in bounded memory. Only stories in which nothing went wrong are ever forgotten. */
class Stories {
  private readonly recent = new Map<string, LogRecord[]>();
  private readonly kept = new Map<string, LogRecord[]>();

  constructor(private readonly mustKeep: (name: string, records: readonly LogRecord[]) => boolean) {}

  add(name: string, record: LogRecord): void {
    const records = this.recent.get(name) ?? this.kept.get(name);
    if (!records) {
      if (this.recent.size >= MAX_ORDINARY_STORIES) this.forgetOlderHalf();
      this.recent.set(name, [record]);
      return;
    }
    if (records.some((known) => isCopyOf(known, record))) return;
    const previous = records.at(-1);
    const repeats = previous?.step === record.step && previous?.providerId === record.providerId;
    if (repeats && NEWEST_WINS.has(record.step)) records[records.length - 1] = record;
    else if (!repeats) records.push(record);
    if (records.length > MAX_RECORDS_PER_STORY) records.splice(MAX_RECORDS_PER_STORY / 2, 1);
  }

  /** Forgets at once a story that has ended well. Most do, and memory that is freed young costs far less. */
  conclude(name: string): void {
    const records = this.recent.get(name);
    if (records && !this.mustKeep(name, inOrder(records))) this.recent.delete(name);
  }

  /** Oldest first, in whichever order the logs were given. */
  of(name: string): LogRecord[] {
    return inOrder(this.recent.get(name) ?? this.kept.get(name) ?? []);
  }

  names(): string[] {
    return [...this.kept.keys(), ...this.recent.keys()];
  }

  private forgetOlderHalf(): void {
    for (const [name, records] of [...this.recent].slice(0, MAX_ORDINARY_STORIES / 2)) {
      this.recent.delete(name);
      if (this.mustKeep(name, inOrder(records))) this.kept.set(name, records);
    }
  }
}

/** What Karpenter's logs and the audit logs have said, claim by claim and Node by Node, beside what watches saw. */
export class LogIndex {
  readonly claims: Stories;
  readonly nodes: Stories;
  readonly errors = new ErrorRuns();
  /** The logs that had anything to say. */
  readonly logNames = new Set<string>();
  /** The newest line that names Karpenter's version. */
  version?: LogRecord;
  /** The newest line from a release before v1.1. */
  terminationController?: LogRecord;
  /** That of any machine, which tells the provider. */
  providerId?: string;

  /** `wanted` names the claims and Nodes whose stories are kept even if nothing went wrong in them. */
  constructor(
    wanted: ReadonlySet<string> = new Set(),
    readonly recording = new Recording(),
  ) {
    this.claims = new Stories(
      (name, records) =>
        wanted.has(name) ||
        records.some(({ node = '' }) => wanted.has(node)) ||
        (launchRace(records) ?? initializedEarly(records)) !== undefined,
    );
    this.nodes = new Stories((name, records) => wanted.has(name) || leaseRace(records) !== undefined);
  }

  add(record: LogRecord): void {
    this.logNames.add(record.log.name);
    if (record.karpenterVersion) this.version = newer(this.version, record);
    if (record.fromTerminationController) this.terminationController = newer(this.terminationController, record);
    if (record.providerId) this.providerId ??= record.providerId;
    this.errors.add(record);
    if (!record.step) return;
    if (record.claim) this.claims.add(record.claim, record);
    else if (record.node) this.nodes.add(record.node, record);
    if (record.claim && record.step === 'finalized' && firstOf(this.claims.of(record.claim), 'registered')) {
      this.claims.conclude(record.claim);
    }
  }
}

/** Logs overlap, as a pod's does with a file saved from it. */
function isCopyOf(known: LogRecord, { log, at, step, providerId }: LogRecord): boolean {
  const isSameEvent = at !== undefined && known.at === at && known.step === step && known.providerId === providerId;
  return isSameEvent && known.log.name !== log.name;
}

function newer(known: LogRecord | undefined, record: LogRecord): LogRecord {
  return known && (known.at ?? 0) > (record.at ?? 0) ? known : record;
}

function inOrder(records: readonly LogRecord[]): LogRecord[] {
  const isTimed = records.every((record) => record.at !== undefined);
  return isTimed ? records.toSorted((left, right) => (left.at ?? 0) - (right.at ?? 0)) : [...records];
}
