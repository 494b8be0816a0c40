import { urgency } from '../../engine/report.ts';
import { counted } from '../../engine/text.ts';
import { formatDuration } from '../../engine/time.ts';
import { markdownText } from '../../report/escape.ts';
import { describeHold, formatCost } from '../../report/wording.ts';
import type { Span } from '../problem.ts';
import { mentionAt } from './mention.ts';
import { findingsOn, type Sighting, type TargetView } from './view.ts';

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
    const sightings = [...new Set([...(mention?.named ?? []), ...(mention?.madeFor ?? [])])]
      .map((known) => ({ view, known }))
      .filter((sighting) => sighting.known.resource ?? findingsOn(sighting).length > 0)
      .sort((left, right) => rank(right) - rank(left));
    if (!mention || sightings.length === 0) return [];
    const rest = sightings.length - MOST_SHOWN;
    const paragraphs = [
      ...sightings.slice(0, MOST_SHOWN).flatMap(describe),
      ...(rest > 0 ? [`And ${counted(rest, 'more resource')}.`] : []),
      `_Flotsam: ${markdownText(view.label)}, scanned ${formatDuration(now - Date.parse(view.directory.report.scannedAt))} ago_`,
    ];
    return [{ span: mention.span, markdown: paragraphs.join('\n\n') }];
  });
  return parts[0] && { span: parts[0].span, markdown: parts.map(({ markdown }) => markdown).join('\n\n---\n\n') };
}

function rank({ known: { resource } }: Sighting): number {
  return resource ? urgency(resource.verdict) : Infinity;
}

function describe(sighting: Sighting): string[] {
  const { type, name, container, resource } = sighting.known;
  const title = markdownText(`${type} ${name}${container ? ` in ${container}` : ''}`);
  if (!resource) {
    return findingsOn(sighting).map(({ code, summary }) => `**${code}**: ${title}  \n${markdownText(summary)}`);
  }
  const held = [
    ...resource.holds.map(describeHold),
    ...(typeof resource.cost?.monthlyUsd === 'number' ? [`about ${formatCost(resource.cost)} a month`] : []),
  ];
  const lines = [resource.reason, ...(held.length > 0 ? [`Holds: ${held.join(', ')}.`] : [])];
  return [[`**${resource.verdict}**: ${title}`, ...lines.map(markdownText)].join('  \n')];
}
