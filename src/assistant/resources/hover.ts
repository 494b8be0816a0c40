import { urgency } from '../../engine/scan/report.ts';
import { counted } from '../../common/text.ts';
import { formatDuration } from '../../common/time.ts';
import { markdownText } from '../../report/escape.ts';
import { describeHold, formatCost } from '../../report/wording.ts';
import type { Span } from '../problem.ts';
import { mentionAt } from './mention.ts';
import { findingsOn, type LocatedObject, type TargetView } from './view.ts';

/** A claim's name stands for its VM, NIC, disk and lease. */
const MOST_SHOWN = 5;

export interface Hover {
  span: Span;
  markdown: string;
}

/** The verdicts of whatever is named at an offset, in every target that knows the name. */
export function hoverAt(text: string, offset: number, views: readonly TargetView[], now: number): Hover | undefined {
  const parts = views.flatMap((view) => {
    const mention = mentionAt(text, offset, view.directory);
    const locatedObjects = [...new Set([...(mention?.named ?? []), ...(mention?.madeFor ?? [])])]
      .map((known) => ({ view, known }))
      .filter((located) => located.known.resource ?? findingsOn(located).length > 0)
      .sort((left, right) => rank(right) - rank(left));
    if (!mention || locatedObjects.length === 0) return [];
    const rest = locatedObjects.length - MOST_SHOWN;
    const paragraphs = [
      ...locatedObjects.slice(0, MOST_SHOWN).flatMap(describe),
      ...(rest > 0 ? [`And ${counted(rest, 'more resource')}.`] : []),
      `_Flotsam: ${markdownText(view.label)}, scanned ${formatDuration(now - Date.parse(view.directory.report.scannedAt))} ago_`,
    ];
    return [{ span: mention.span, markdown: paragraphs.join('\n\n') }];
  });
  return parts[0] && { span: parts[0].span, markdown: parts.map(({ markdown }) => markdown).join('\n\n---\n\n') };
}

function rank({ known: { resource } }: LocatedObject): number {
  return resource ? urgency(resource.verdict) : Infinity;
}

function describe(located: LocatedObject): string[] {
  const { type, name, container, resource } = located.known;
  const title = markdownText(`${type} ${name}${container ? ` in ${container}` : ''}`);
  if (!resource) {
    return findingsOn(located).map(({ code, summary }) => `**${code}**: ${title}  \n${markdownText(summary)}`);
  }
  const held = [
    ...resource.holds.map(describeHold),
    ...(typeof resource.cost?.monthlyUsd === 'number' ? [`about ${formatCost(resource.cost)} a month`] : []),
  ];
  const lines = [resource.reason, ...(held.length > 0 ? [`Holds: ${held.join(', ')}.`] : [])];
  return [[`**${resource.verdict}**: ${title}`, ...lines.map(markdownText)].join('  \n')];
}
