import * as vscode from 'vscode';
import { capitalised } from '../../common/text.ts';
import { formatDuration, parseTime } from '../../common/time.ts';
import type { Check } from '../../engine/model/verdict.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import { describeCoverage } from '../../report/coverage.ts';
import { markdownText } from '../../report/escape.ts';
import { editorWriter } from '../../report/next-steps.ts';
import { resourceFacts } from '../../report/views/resource.ts';
import { describeOrphans } from '../../report/views/scan.ts';
import { targetFacts } from '../../report/wording.ts';
import type { TargetState } from '../targets.ts';
import type { Row } from './rows.ts';

/** Markdown that is not trusted, so that no name can become a command link. */
export function tooltipOf(row: Row, target: TargetState): vscode.MarkdownString | undefined {
  const paragraphs = paragraphsOf(row, target).filter(Boolean);
  return paragraphs.length > 0 ? new vscode.MarkdownString(paragraphs.join('\n\n')) : undefined;
}

export function describeAge(scannedAt: string): string {
  const ms = Date.now() - (parseTime(scannedAt) ?? 0);
  return ms < 90_000 ? 'just now' : `${formatDuration(ms)} ago`;
}

function paragraphsOf(row: Row, target: TargetState): (string | undefined)[] {
  const write = editorWriter(target.aim);
  switch (row.type) {
    case 'root': {
      const facts = targetFacts(target.target, target.cloud).map(([label, value]) => fact(label, value));
      return [
        ...facts,
        fact('API server', target.target.cluster?.server),
        fact('Signed in as', target.identities[row.side]),
        fact('Credentials from', target.target.mode === 'live' ? vscode.env.remoteName : undefined),
        fact('Scanned', target.scan && describeAge(target.scan.scannedAt)),
      ];
    }
    case 'kind':
    case 'group':
      return describeOrphans(row.resources.filter(({ verdict }) => verdict === 'orphan')).map(markdownText);
    case 'resource':
      return resourceParagraphs(row.resource, target);
    case 'cause':
      return [
        fact(row.cause.confidence, row.cause.summary),
        markdownText(row.cause.explanation),
        fact('Remedy', row.cause.remedy),
      ];
    case 'finding': {
      const { summary, cause, remedy, repair, evidence } = row.finding;
      return [
        markdownText(summary),
        fact('Cause', cause),
        checklist(evidence),
        fact('Remedy', write(remedy)),
        fact('Repair', repair),
      ];
    }
    case 'coverage':
      return describeCoverage(row.coverage, write).map(markdownText);
    case 'unexamined':
      return [fact(capitalised(row.entry.what), row.entry.why), row.entry.fix && markdownText(write(row.entry.fix))];
    case 'note':
      return [markdownText(write(row.text)), row.fix && markdownText(write(row.fix))];
    default:
      return [];
  }
}

function resourceParagraphs(resource: ResourceReport, { causes }: TargetState): (string | undefined)[] {
  const { id, name, verdict, reason, evidence, notes } = resource;
  return [
    `**${markdownText(name)}** · ${verdict}`,
    markdownText(reason),
    checklist(evidence),
    ...resourceFacts(resource).map(([label, value]) => fact(label, value)),
    fact('Likely cause', causes.find((cause) => cause.resourceIds.includes(id))?.summary),
    ...notes.map(markdownText),
  ];
}

function checklist(evidence: readonly Check[]): string {
  return evidence
    .map(
      ({ check, found, verdict }) =>
        `- ${verdict ? `**${markdownText(check)}**` : markdownText(check)}: ${markdownText(found)}`,
    )
    .join('\n');
}

function fact(label: string, value: string | undefined): string | undefined {
  return value && `**${markdownText(label)}:** ${markdownText(value)}`;
}
