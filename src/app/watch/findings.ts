import { idKey } from '../../common/ids.ts';
import { Facts } from '../../engine/model/facts.ts';
import type { Finding } from '../../engine/model/finding.ts';
import type { Readers } from '../../engine/model/ports.ts';
import { seenItems, type Source } from '../../engine/model/source.ts';
import { alsoNotExamined, type Unexamined } from '../../engine/scan/coverage.ts';
import { putQuestions } from '../../engine/scan/questions.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { assemble } from '../../lifecycle/assemble.ts';
import { controllerState } from '../../lifecycle/cluster/controller.ts';
import { deletedAt } from '../../lifecycle/cluster/karpenter.ts';
import { events } from '../../lifecycle/cluster/sources.ts';
import type { World } from '../../lifecycle/cluster/world.ts';
import type { Diagnosis } from '../../lifecycle/diagnosis.ts';
import { observe } from '../../lifecycle/findings.ts';
import type { LogIndex } from '../../lifecycle/logs/log-index.ts';
import type { Observation } from '../../lifecycle/observation.ts';
import { RECORDING_SOURCE } from '../../lifecycle/recording/describe.ts';
import { pods, podsQuestion } from '../../providers/kubernetes/pods.ts';
import { nodes } from '../../providers/kubernetes/sources.ts';
import type { Connection } from '../connect/connection.ts';
import { weighed } from '../lifecycle/causes.ts';
import { diagnosisSources, findingsOfCloud, listedWorld, machinesToConfirm, worldOf } from '../lifecycle/world.ts';
import type { Scanned } from '../scan/scanner.ts';
import type { DirectReads } from './direct-reads.ts';
import type { Pace } from './pace.ts';
import type { Address } from './suspects.ts';

/** A race that is only suspected waits this many times as long, since the recording may be about to prove it. */
const PROOF_LAGS = 4;

type Timed = Pick<Observation, 'code' | 'object' | 'confidence' | 'raceWindow'>;

const NOT_FOLLOWED: Unexamined = {
  type: 'left-out',
  what: 'logs, and what holds a stuck namespace, Service or volume',
  why: 'A watch does not read them.',
  fix: 'A diagnosis does.',
};

/** What a watch follows for findings. Pods and Events would dwarf the rest, so it asks for them only when they matter. */
export function findingSources(connection: Connection): Source[] {
  return diagnosisSources(connection).filter((source) => source !== pods && source !== events);
}

export function findingKey({ code, object }: Pick<Finding, 'code' | 'object'>): string {
  return `${code} ${object.kind} ${object.namespace ?? ''} ${object.name}`;
}

export interface Diagnosed {
  diagnosis: Diagnosis;
  /** Machines whose state a finding would rest on. */
  toRead: Address[];
  /** When to look again, for a finding that is too new to tell. */
  nextAt: number;
}

/** The lifecycle checks over what a watch holds. */
export class WatchFindings {
  private firstSeen: Map<string, number> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly parts: { readers: Readers; direct: DirectReads; pace: Pace; signal: AbortSignal },
  ) {}

  async diagnose({ scan: judged, report }: Scanned, logIndex: LogIndex, now: number): Promise<Diagnosed> {
    const scan = { ...judged, facts: await this.withDetails(judged) };
    const { world, toRead } = this.confirmed(listedWorld(this.connection, scan, logIndex), scan, now);
    const [observations, cloudFindings] = [observe(world), findingsOfCloud(this.connection, scan)];

    // Streams are not in step, so for a moment a healthy change can look like a fault. What leaked something is none.
    const { streamLagMs } = this.parts.pace;
    const known = this.firstSeen;
    const firstSeen = new Map(report.complete ? [] : known);
    for (const key of [...observations, ...cloudFindings].map(findingKey))
      firstSeen.set(key, known ? (known.get(key) ?? now) : -Infinity);
    this.firstSeen = firstSeen;
    const dueAt = (finding: Timed): number =>
      (firstSeen.get(findingKey(finding)) ?? now) +
      streamLagMs * (finding.raceWindow && finding.confidence !== 'proven' ? PROOF_LAGS : 1);
    const hasLasted = (finding: Timed): boolean => now >= dueAt(finding);
    const shown = observations.filter(
      (each) => hasLasted(each) || (each.confidence === 'proven' && each.leaked?.length),
    );

    const { complete, coverage, scannedAt, target, sources, notices } = alsoNotExamined(report, [NOT_FOLLOWED]);
    const analysis = assemble(world, shown, { cloudFindings: cloudFindings.filter(hasLasted) });
    const recording = logIndex.recording.report();
    const covered = { sources, coverage: { ...coverage, examined: [...coverage.examined, RECORDING_SOURCE] }, notices };
    const diagnosis = { complete, diagnosedAt: scannedAt, target, ...covered, ...analysis, logs: [], recording };
    const waiting = [...observations, ...cloudFindings].filter((each) => !hasLasted(each));
    return {
      diagnosis: weighed({ version: 1, ...diagnosis }, report),
      toRead,
      nextAt: waiting.reduce((time, each) => Math.min(time, dueAt(each)), Infinity),
    };
  }

  machinesToRead(scan: Scan, logIndex: LogIndex, now: number): Address[] {
    return this.confirmed(listedWorld(this.connection, scan, logIndex), scan, now).toRead;
  }

  /** Adds the pods of draining Nodes, and the Events by which a managed Karpenter shows that it runs. */
  private async withDetails({ facts, now }: Scan): Promise<Facts> {
    const { readers, signal, pace } = this.parts;
    const cluster = controllerState(facts, now).state === 'absent' ? readers.get(events.side) : undefined;
    const reading = await cluster?.listDirectly(events, undefined, signal);
    const withEvents = reading ? new Facts(new Map([...facts.bySource, [events, { reading }]])) : facts;
    const draining = seenItems(facts.read(nodes)).filter((node) => now - (deletedAt(node) ?? now) > pace.cleanUpMs);
    const questions = draining.map(({ metadata }) => podsQuestion(metadata.name));
    return putQuestions(withEvents, questions, readers, signal);
  }

  /** Only a direct read shows that a machine is gone. None is waited for: its answer starts another round. */
  private confirmed(listed: World, scan: Scan, now: number): { world: World; toRead: Address[] } {
    const { direct, pace } = this.parts;
    const { cloud, logIndex } = listed;
    if (!cloud) return { world: listed, toRead: [] };
    const { source } = cloud.catalog;
    const ids = machinesToConfirm(listed, scan);
    const toRead = ids
      .filter((id) => now - (direct.of(source, id)?.at ?? 0) > pace.answerMs)
      .map((id) => ({ source, id }));
    const gone = ids.filter(
      (id) => direct.of(source, id)?.status === 'missing' && scan.facts.byId(source, id).state === 'missing',
    );
    if (gone.length === 0) return { world: listed, toRead };
    const reading = { status: 'ok', items: [] } as const;
    const confirmed = new Facts(new Map([[source, { reading, covers: new Set(gone.map(idKey)) }]]));
    return { world: worldOf(scan, { logIndex, cloud: { ...cloud, confirmed } }), toRead };
  }
}
