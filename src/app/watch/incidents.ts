import { groupBy } from '../../common/collections.ts';
import { describeObject, idKey } from '../../common/ids.ts';
import { counted } from '../../common/text.ts';
import { MINUTE, parseTime } from '../../common/time.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import { idsOf } from '../../lifecycle/causes/holdings.ts';
import type { Diagnosis, LifecycleFinding } from '../../lifecycle/diagnosis.ts';
import type { WatchIncident } from '../../protocol/watch.ts';
import type { SubnetsReport } from '../../report/subnet-documents.ts';
import { areLimitsKnown, describeAlarms, subnetAlarms } from '../../report/views/subnets.ts';
import { countByKind } from '../../report/wording.ts';

/** An incident is over once it has had nothing new for this long. It is also the pause that ends a cause's burst. */
const QUIET_MS = 30 * MINUTE;
/** Updates come every half minute. After a longer silence the machine was asleep, and saw nothing. */
const LONGEST_STEP_MS = 2 * MINUTE;
/** Bounds the memory of a watch that runs for months. The earliest are forgotten first. */
const MAX_TOLD = 100_000;

/** What it needs of a watch's update. */
interface Seen {
  scanned: { report: Pick<ScanReport, 'resources' | 'sources' | 'kinds'> };
  diagnosis: Pick<Diagnosis, 'findings' | 'causes' | 'timelines'>;
  subnets?: Pick<SubnetsReport, 'subnets' | 'readAt'>;
  status: { startedAt: string };
}

/** Tells, from a watch's updates, when something begins that is worth interrupting a person for. It can follow one watch after another. */
export class Incidents {
  private readonly everRead = new Set<string>();
  /** Resources that were not in use when the watch could first see them. */
  private readonly inherited = new Set<string>();
  /** The resources of the last update, and those that a gap may hide. */
  private readonly known = new Set<string>();
  /** By subnet: whether it has been nearly full ever since the watch could first read it. */
  private readonly wasFull = new Map<string, boolean>();
  /** Resources that have been counted in an incident. */
  private readonly told = new Set<string>();
  /** When each finding was last seen, by `clock`. */
  private readonly findings = new Map<string, number>();
  /** When each claim and each code last had news, by `clock`. */
  private readonly topics = new Map<string, number>();
  /** Runs only while the watch can see, so that a gap never passes for the quiet that ends an incident. */
  private clock = 0;
  private last: { at: number; isBlind: boolean } | undefined;
  /** When the first watch started, and the latest. */
  private started: { first: string; latest: string } | undefined;

  /** Returns those that begin with this update. */
  follow({ scanned: { report }, diagnosis, subnets, status }: Seen, now: number): WatchIncident[] {
    const isFirstSight = this.advance(report.sources, now);
    const { first, latest } = this.started ?? { first: status.startedAt, latest: status.startedAt };
    this.started = { first, latest: status.startedAt };
    // A restart may have widened the scope.
    this.inherit(report.resources, isFirstSight || latest !== status.startedAt, parseTime(first) ?? now);

    const findings = diagnosis.findings.filter(({ severity }) => severity !== 'info');
    const fresh = findings.filter((finding) => !this.findings.has(findingKey(finding)));
    for (const finding of findings) this.findings.set(findingKey(finding), this.clock);
    return [
      ...(isFirstSight ? [] : this.ofFindings(fresh)),
      ...this.ofLeaks(report, diagnosis),
      ...(subnets ? this.ofSubnets(subnets) : []),
    ];
  }

  private inherit(resources: readonly ResourceReport[], seesMore: boolean, startedAt: number): void {
    const { inherited, known } = this;
    for (const resource of resources) {
      const key = keyOf(resource);
      if (resource.verdict === 'in-use') inherited.delete(key);
      else if (seesMore && !known.has(key) && (parseTime(resource.createdAt) ?? 0) <= startedAt) inherited.add(key);
    }
    if (!this.last?.isBlind) known.clear();
    for (const resource of resources) known.add(keyOf(resource));
  }

  /** Returns whether a source is read for the first time, so that what it shows may be of any age. */
  private advance(sources: ScanReport['sources'], now: number): boolean {
    const { last, everRead } = this;
    const isBlind = sources.some(({ name, error }) => error !== undefined && everRead.has(name));
    if (last && !last.isBlind && !isBlind) this.clock += Math.min(Math.max(0, now - last.at), LONGEST_STEP_MS);
    this.last = { at: now, isBlind };
    for (const times of [this.findings, this.topics])
      for (const [key, at] of times) if (this.clock - at > QUIET_MS) times.delete(key);

    const { size } = everRead;
    for (const { name, error } of sources) if (error === undefined) everRead.add(name);
    return !last || everRead.size > size;
  }

  /** They come gravest first. A second finding about one claim is the same incident, unless it is the first error. */
  private ofFindings(fresh: readonly LifecycleFinding[]): WatchIncident[] {
    const ownNews = fresh.filter((finding) => {
      const isFirst = this.begins(claimTopic(subjectOf(finding)));
      const isFirstError = finding.severity === 'error' && this.begins(`error of ${subjectOf(finding)}`);
      return isFirst || isFirstError;
    });
    return [...groupBy(ownNews, ({ code }) => code)].flatMap(([code, [first, ...others]]): WatchIncident[] => {
      if (!this.begins(code)) return [];
      const { object, timeline } = first;
      const more = others.length > 0 ? ` ${counted(others.length, 'other is', 'others are')} like it.` : '';
      const summary = `${first.summary}${more} (${code})`;
      return [{ type: 'finding', summary, finding: { code, object }, claim: timeline }];
    });
  }

  /** A leak is what a cause holds, and any orphan. What the claim of an incident leaves behind belongs to that one. */
  private ofLeaks(report: Seen['scanned']['report'], { causes, timelines }: Seen['diagnosis']): WatchIncident[] {
    const causeOf = new Map(causes.flatMap((cause) => idsOf(cause).map((id) => [id, cause] as const)));
    const ofIncidents = new Set(
      timelines.flatMap(({ claim, resourceIds }) => (this.topics.has(claimTopic(claim)) ? resourceIds : [])),
    );
    const fresh = report.resources.filter(
      (resource) =>
        (resource.verdict === 'orphan' || causeOf.has(resource.id) || ofIncidents.has(resource.id)) &&
        resource.verdict !== 'in-use' &&
        !this.inherited.has(keyOf(resource)) &&
        !this.told.has(keyOf(resource)),
    );
    for (const resource of fresh) this.told.add(keyOf(resource));
    for (const key of this.told) if (this.told.size <= MAX_TOLD || !this.told.delete(key)) break;

    const topicOf = ({ id, kind }: ResourceReport): string => causeOf.get(id)?.code ?? `orphans of ${kind}`;
    const unexplained = fresh.filter(({ id }) => !ofIncidents.has(id));
    return [...groupBy(unexplained, topicOf)].flatMap(([topic, leaked]): WatchIncident[] => {
      if (!this.begins(topic)) return [];
      const resourceId = leaked[0].id;
      const what = causeOf.get(resourceId)?.summary ?? countByKind(leaked, report.kinds);
      return [{ type: 'leak', summary: `A new leak: ${what}.`, resourceId }];
    });
  }

  /** A forecast and its coming true are one incident, which lasts until the subnet is seen to have room. */
  private ofSubnets(report: NonNullable<Seen['subnets']>): WatchIncident[] {
    const { wasFull, topics } = this;
    for (const subnet of report.subnets) {
      const key = idKey(subnet.id);
      const isKnown = subnet.status === 'read' && (subnet.pressure !== undefined || areLimitsKnown(subnet));
      if (isKnown) wasFull.set(key, subnet.pressure !== undefined && (wasFull.get(key) ?? true));
      else if (topics.has(key)) this.begins(key);
    }
    const fresh = subnetAlarms(report).filter(
      ({ subnet: { id }, fullAt }) => (fullAt !== undefined || !wasFull.get(idKey(id))) && this.begins(idKey(id)),
    );
    const summary = describeAlarms(fresh);
    return summary ? [{ type: 'subnet', summary }] : [];
  }

  /** Notes news of a topic, and returns whether it was quiet until now. */
  private begins(topic: string): boolean {
    const isNew = !this.topics.has(topic);
    this.topics.set(topic, this.clock);
    return isNew;
  }
}

/** A resource that is made again under its old name is another one. */
function keyOf({ id, uid }: ResourceReport): string {
  return uid ?? idKey(id);
}

function subjectOf({ timeline, object }: LifecycleFinding): string {
  return timeline ?? describeObject(object);
}

function claimTopic(subject: string): string {
  return `about ${subject}`;
}

/** By its claim where it has one, since the object that a race is shown on changes as they go. */
function findingKey(finding: LifecycleFinding): string {
  return `${finding.code} ${subjectOf(finding)}`;
}
