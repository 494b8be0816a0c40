// A watch's news for people: alike changes share a line.
import { groupBy } from '../../common/collections.ts';
import { describeObject, namespacedName, placedName } from '../../common/ids.ts';
import type { NextStep } from '../../common/next-step.ts';
import { formatNumber, listed } from '../../common/text.ts';
import { formatDuration } from '../../common/time.ts';
import type { Severity } from '../../engine/model/finding.ts';
import type { KindInfo } from '../../engine/model/kind.ts';
import type { Verdict } from '../../engine/model/verdict.ts';
import { waitsForGrace } from '../verdicts.ts';
import type { WatchEvent } from '../watch-documents.ts';
import { countOfKind, describeVerdicts, nounsOf } from '../wording.ts';
import { areLimitsKnown, describeFit, describeRoom, describeTrend, percentUsed, subnetTitle } from './subnets.ts';

export interface WatchLine {
  label: Verdict | Severity | 'gone' | 'resolved' | 'gap' | 'resumed' | 'subnet';
  text: string;
  /** What to do about it. */
  step?: NextStep;
}

type Events<Type> = readonly Extract<WatchEvent, { type: Type }>[];
type FindingEvent = Extract<WatchEvent, { finding: unknown }>;

/** `mostNamed` is how many alike resources or objects a line names. */
export function watchLines(events: readonly WatchEvent[], kinds: readonly KindInfo[], mostNamed: number): WatchLine[] {
  return [
    ...gapLines(
      events.filter((event) => event.type === 'gap'),
      mostNamed,
    ),
    ...verdictLines(
      events.filter((event) => event.type === 'verdict'),
      kinds,
      mostNamed,
    ),
    ...findingLines(
      events.filter((event) => 'finding' in event),
      mostNamed,
    ),
  ];
}

/** `435 orphan, 750 in-use`, and whether that is all. */
export function describeTotals({ complete, summary }: Events<'scan'>[number]): string {
  return `${describeVerdicts(summary.verdicts)}.${complete ? '' : ' Incomplete: there is a gap.'}`;
}

/** Only those that call for attention. Two lines with one `gist` say the same, give or take a few addresses. */
export function subnetLines({
  subnets = [],
  complete,
  at,
}: Events<'scan'>[number]): (WatchLine & { id: string; gist: string; isFromGap?: boolean })[] {
  return subnets.flatMap((subnet) => {
    const { id } = subnet;
    const title = subnetTitle(subnet);
    if (subnet.status === 'unknown')
      return {
        id,
        label: 'subnet',
        text: `Cannot read ${title}. ${subnet.error}`,
        step: subnet.fix,
        gist: subnet.error,
        isFromGap: !complete,
      };
    const { pressure, trend, limitsGap } = subnet;
    const isUnsure = !areLimitsKnown(subnet);
    if (!pressure && !trend?.fullAt && !isUnsure) return [];
    const text = [
      `${title} is ${describeRoom(subnet)}.`,
      describeTrend(subnet, at),
      pressure?.summary,
      isUnsure && describeFit(subnet),
      limitsGap?.error,
    ];
    const used = pressure || trend?.fullAt ? percentUsed(subnet) : '';
    const gist = `${used} ${pressure?.cause ?? ''} ${String(trend?.fullAt === undefined)} ${String(isUnsure)}`;
    const step = pressure?.nextStep ?? limitsGap?.fix;
    return { id, label: 'subnet', text: text.filter(Boolean).join(' '), step, gist };
  });
}

function gapLines(gaps: Events<'gap'>, mostNamed: number): WatchLine[] {
  return [...groupBy(gaps, ({ error, until }) => `${error} ${String(until === undefined)}`).values()].map((alike) => {
    const [{ error, fix, until }] = alike;
    const names = listed(
      alike.map(({ source }) => source),
      mostNamed,
    );
    if (until === undefined) return { label: 'gap', text: `Cannot follow ${names}. ${error}`, step: fix };
    const lastedMs = Date.parse(until) - Math.min(...alike.map(({ since }) => Date.parse(since)));
    return {
      label: 'resumed',
      text: `Following ${names} again, after a gap of up to ${formatDuration(lastedMs)}. ${error}`,
    };
  });
}

function verdictLines(changes: Events<'verdict'>, kinds: readonly KindInfo[], mostNamed: number): WatchLine[] {
  const groups = groupBy(changes, ({ resource, gone }) => `${resource.kind} ${gone ? 'gone' : resource.verdict}`);
  return [...groups.values()].map((alike) => {
    const [{ resource, gone }] = alike;
    const { kind, verdict, reason } = resource;
    const names = listed(
      alike.map((each) => placedName(each.resource)),
      mostNamed,
    );
    const what =
      alike.length === 1
        ? `${nounsOf(kind, kinds)?.singular ?? kind} ${names}`
        : `${countOfKind(alike.length, kind, kinds)}: ${names}`;
    if (gone) return { label: 'gone', text: what };
    if (alike.every((each) => waitsForGrace(each.resource)))
      return { label: verdict, text: `${what}. No owner, and still in ${alike.length === 1 ? 'its' : 'their'} grace.` };
    return {
      label: verdict,
      text: alike.every((each) => each.resource.reason === reason)
        ? `${what}. ${alike.length > 1 ? 'Each: ' : ''}${reason}`
        : what,
    };
  });
}

function findingLines(changes: readonly FindingEvent[], mostNamed: number): WatchLine[] {
  const groups = groupBy(
    changes,
    ({ type, finding }) => `${type} ${finding.code} ${finding.severity} ${finding.confidence}`,
  );
  return [...groups.values()].map(([{ type, finding }, ...others]) => {
    const { code, severity, confidence, object, summary, remedy } = finding;
    const names = listed(
      others.map((each) => namespacedName(each.finding.object)),
      mostNamed,
    );
    const likewise = others.length > 0 ? ` Likewise ${formatNumber(others.length)} more: ${names}.` : '';
    if (type === 'resolved') return { label: 'resolved', text: `${code}: ${describeObject(object)}.${likewise}` };
    return { label: severity, text: `${code} (${confidence}): ${summary}${likewise}`, step: remedy };
  });
}
