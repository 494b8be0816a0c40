import { sentenceOf } from '../../common/next-step.ts';
import { isoTime } from '../../common/time.ts';
import type { SourceFacts } from '../../engine/model/facts.ts';
import { KEEP_MARK, NO_POLICY } from '../../engine/model/policy.ts';
import { seenItems, type Item, type Reading, type Source } from '../../engine/model/source.ts';
import type { JudgeSettings } from '../../engine/scan/judge.ts';
import { checkAbsences } from '../../engine/scan/questions.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import { judgeAll, type Scan } from '../../engine/scan/scan.ts';
import { saveSnapshot, type Snapshot } from '../../files/snapshot-file.ts';
import { kubeTypeOf } from '../../inventory/exports.ts';
import { isFromKarpenter } from '../../lifecycle/cluster/events.ts';
import { events, type KubeEvent } from '../../lifecycle/cluster/sources.ts';
import { observe } from '../../lifecycle/findings.ts';
import { BALANCER_ATTRIBUTES } from '../../lifecycle/holders/load-balancers.ts';
import { warningEvents } from '../../lifecycle/holders/sources.ts';
import { excerptOf } from '../../lifecycle/recording/excerpt.ts';
import { otherObjects } from '../../providers/kubernetes/contents.ts';
import { LOAD_BALANCER_ANNOTATIONS, withoutRouting } from '../../providers/kubernetes/load-balancers.ts';
import type { KubeObject } from '../../providers/kubernetes/object.ts';
import { namesOfInterest } from '../lifecycle/diagnose.ts';
import { recordingFor } from '../lifecycle/recording.ts';
import { followStuck } from '../lifecycle/stuck.ts';
import { diagnosisSources, listedWorld } from '../lifecycle/world.ts';
import type { Scanner, ScanOptions } from '../scan/scanner.ts';
import { protectedIn } from './snapshot-policy.ts';

/** Those that rules read. Any other annotation may hold a password or a whole manifest. */
const READ_ANNOTATION = new RegExp(
  `^(karpenter\\.sh/|pv\\.kubernetes\\.io/provisioned-by|cloud\\.google\\.com/neg|${KEEP_MARK}$)`,
  'i',
);

const ONLY_ASKED = { error: 'A snapshot holds only what its scan asked for and was told.', fix: 'Scan live.' };

const LEFT_OUT = {
  error: 'A snapshot leaves them out, since they can quote credentials.',
  fix: 'Diagnose it in the cluster.',
};

/** Scans, and saves all that a scan and a diagnosis read. Returns the scan's report, whose sources say what is missing. */
export async function writeSnapshot(scanner: Scanner, path: string, options: ScanOptions = {}): Promise<ScanReport> {
  const { connection, kinds } = scanner;
  const { report, scan } = await scanner.scan({ ...options, kinds, extraSources: diagnosisSources(connection) });
  const world = listedWorld(connection, scan);
  const stuck = await followStuck(
    connection,
    { world, observations: observe(world), cloudFindings: [] },
    options.signal,
  );
  const lists = [...answeredLists(connection.cloud?.detailSources ?? [], scan), ...stuck.facts.bySource].map(
    ([source, facts]) => {
      const reading = shareable(source, credible(source, facts.reading, scan));
      return { source, reading, objects: withoutSecrets(source, seenItems(reading), scan) };
    },
  );
  const { cluster } = scan.target;
  const settings = await scanner.loadSettings();
  await saveSnapshot(path, {
    version: 1,
    capturedAt: isoTime(scan.now),
    target: { ...scan.target, cluster: cluster && { ...cluster, server: cluster.server.replace(/\/\/[^/]*@/, '//') } },
    kinds: kinds.map(({ name }) => name),
    notices: connection.notices.map((notice) => sentenceOf(notice)),
    ...timesBehind(scan, settings),
    deleted: hiddenUids(scan),
    protected: protectedIn(scan, settings.policy),
    recording: excerptOf(await recordingFor(scanner, scan), namesOfInterest(scan)),
    sources: lists.map(({ source, reading, objects }) => ({
      name: source.name,
      count: objects.length,
      ...statusOf(reading),
    })),
    items: lists.flatMap(({ source, objects }) => objects.map((object) => ({ source: source.name, object }))),
  });
  return report;
}

/** What rules were told of their candidates, as far as it goes. */
function answeredLists(sources: readonly Source[], { judgements, facts }: Scan): [Source, SourceFacts][] {
  const questions = [...judgements.values()].flatMap((each) =>
    [each.questions ?? [], each.policyQuestion ?? []].flat(),
  );
  return sources.map((source) => {
    const answers = questions.flatMap((question) => (question.source === source && facts.answerTo(question)) || []);
    const found = [...new Map(answers.flatMap(seenItems).map((item) => [item.id, item])).values()];
    return [source, { reading: { status: 'partial', found, ...ONLY_ASKED } }];
  });
}

/** Files cannot be asked by name, so a list that such a question belied must not be saved as whole. */
function credible(source: Source, reading: Reading, { judgements, facts }: Scan): Reading {
  if (reading.status !== 'ok') return reading;
  const absences = [...judgements.values()].flatMap((judgement) => judgement.absences ?? []);
  const { gap } = checkAbsences(
    absences.filter((absence) => absence.source === source),
    facts,
  );
  return gap ? { status: 'partial', found: reading.items, ...gap } : reading;
}

type Status<S = Snapshot['sources'][number]> = S extends unknown ? Omit<S, 'name' | 'count'> : never;

function statusOf(reading: Reading): Status {
  if (reading.status === 'ok') return { status: 'ok', notice: reading.notice };
  if (reading.status === 'absent') return reading;
  return { status: reading.status, error: reading.error, fix: sentenceOf(reading.fix) };
}

/** A source has already dropped every field that Flotsam does not use. This drops the free text that remains. */
function withoutSecrets(source: Source, items: readonly Item[], { kinds }: Scan): readonly Item[] {
  // The annotations of what is judged are its marks, which a policy can match.
  if (!kubeTypeOf(source) || kinds.some((kind) => kind.candidates === source)) return items;
  return (items as KubeObject[]).map((object) => {
    const annotations = Object.entries(object.metadata.annotations).filter(
      ([key]) =>
        [READ_ANNOTATION, ...LOAD_BALANCER_ANNOTATIONS].some((read) => read.test(key)) ||
        BALANCER_ATTRIBUTES.includes(key),
    );
    const kept = annotations.map(([key, value]): [string, string] => [key, withoutRouting(key, value)]);
    return { ...object, metadata: { ...object.metadata, annotations: Object.fromEntries(kept) } };
  });
}

/** A controller's errors can quote credentials, and a workload's Events the output of its probes. */
function shareable(source: Source, reading: Reading): Reading {
  if (source === warningEvents) return { status: 'failed', ...LEFT_OUT };
  if (source === events) return keeping(reading, (items) => (items as KubeEvent[]).filter(isAboutMachines));
  if (source !== otherObjects) return reading;
  return keeping(reading, (items) => items.map((item) => ({ ...item, status: undefined })));
}

function keeping(reading: Reading, keep: (items: readonly Item[]) => readonly Item[]): Reading {
  if (reading.status === 'ok') return { ...reading, items: keep(reading.items) };
  return reading.status === 'partial' ? { ...reading, found: keep(reading.found) } : reading;
}

function isAboutMachines(event: KubeEvent): boolean {
  return isFromKarpenter(event) || (event.involvedObject.kind?.startsWith('Node') ?? false);
}

/** What the rules ask of the state folder, found by judging once more. */
function timesBehind(
  { facts, now, target, kinds }: Scan,
  lookups: JudgeSettings,
): Pick<Snapshot, 'firstSeen' | 'lastUsed'> {
  const firstSeen: Record<string, string> = {};
  const lastUsed: Record<string, string> = {};
  const settings: JudgeSettings = {
    policy: NO_POLICY,
    firstSeenAt(uid, at) {
      const time = lookups.firstSeenAt(uid, at);
      firstSeen[uid] = isoTime(time);
      return time;
    },
    lastUsedAt(key) {
      const time = lookups.lastUsedAt?.(key);
      if (time !== undefined) lastUsed[key] = isoTime(time);
      return time;
    },
  };
  judgeAll(facts, now, { target, kinds, settings, deletedUids: new Set() });
  return { firstSeen, lastUsed };
}

/** The scan leaves a listed resource unjudged only when the journal records it as deleted. */
function hiddenUids({ kinds, facts, target, judgements }: Scan): string[] {
  const judged = new Set([...judgements.values()].map(({ resource }) => resource.uid));
  return kinds
    .flatMap((kind) => seenItems(facts.read(kind.candidates)).flatMap((item) => kind.describe(item, target)?.uid ?? []))
    .filter((uid) => !judged.has(uid));
}
