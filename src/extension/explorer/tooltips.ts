import * as vscode from 'vscode';
import { describeObject } from '../../common/ids.ts';
import { capitalised } from '../../common/text.ts';
import { timeOfDay } from '../../common/time.ts';
import type { Check } from '../../engine/model/verdict.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import { describeCoverage } from '../../report/coverage.ts';
import { withResources } from '../../report/documents.ts';
import { markdownText } from '../../report/escape.ts';
import { editorWriter } from '../../report/next-steps.ts';
import { causeFacts } from '../../report/views/cause.ts';
import { describeHolders, linkFacts } from '../../report/views/chain.ts';
import { releaseLines, resourceFacts, TO_RELEASE } from '../../report/views/resource.ts';
import { ripeningText, ripeningViews } from '../../report/views/ripening.ts';
import { describeOrphans } from '../../report/views/scan.ts';
import { WATCH_SEES_LESS } from '../../report/views/watching.ts';
import { targetFacts } from '../../report/wording.ts';
import type { Connection } from '../connections.ts';
import type { TargetState } from '../targets.ts';
import { faultOf } from '../fault.ts';
import { isWatched, readAtOf } from '../watch-state.ts';
import type { Row } from './rows.ts';

/** Markdown that is not trusted, so that no name can become a command link. */
export function tooltipOf(row: Row, connection: Connection): vscode.MarkdownString | undefined {
  const paragraphs = paragraphsOf(row, connection).filter(Boolean);
  return paragraphs.length > 0 ? new vscode.MarkdownString(paragraphs.join('\n\n')) : undefined;
}

function paragraphsOf(row: Row, connection: Connection): (string | undefined)[] {
  const { target } = connection;
  const write = editorWriter(target?.aim);
  if (row.type === 'note') return [markdownText(write(row.text)), row.fix && markdownText(write(row.fix))];
  if (row.type === 'context') return contextParagraphs(connection);
  if (!target) return [];
  switch (row.type) {
    case 'side':
      return [...scopeFacts(target), fact('Signed in as', target.identities[row.side])];
    case 'kind':
    case 'group':
      return describeOrphans(row.resources.filter(({ verdict }) => verdict === 'orphan')).map(markdownText);
    case 'verdict':
      return target.scan && row.verdict === 'in-flight'
        ? ripeningViews(withResources(target.scan, [...row.resources])).map((view) => markdownText(ripeningText(view)))
        : [];
    case 'resource':
      return resourceParagraphs(row.resource, target);
    case 'cause':
      return [
        fact(row.cause.confidence, row.cause.summary),
        ...causeFacts(row.cause).map(([label, value]) => fact(label, value)),
      ];
    case 'finding': {
      const { summary, cause, remedy, repair, evidence } = row.finding;
      return [
        markdownText(summary),
        fact('Held by', describeHolders(row.finding)),
        fact('Cause', cause),
        checklist(evidence),
        fact('Remedy', write(remedy)),
        fact('Repair', repair),
      ];
    }
    case 'holder':
      return [
        fact(describeObject(row.node.link.object), row.node.link.found),
        ...linkFacts(row.node).map(([label, value]) => fact(label, value && write(value))),
      ];
    case 'watch':
      return [markdownText(`${WATCH_SEES_LESS} Diagnose Lifecycle does.`)];
    case 'stuck':
      return [fact('Diagnosed', target.overview && describeTime(target.overview.diagnosedAt))];
    case 'coverage':
      return describeCoverage(row.coverage, write).map(markdownText);
    case 'unexamined':
      return [fact(capitalised(row.entry.what), row.entry.why), row.entry.fix && markdownText(write(row.entry.fix))];
    default:
      return [];
  }
}

function contextParagraphs(connection: Connection): (string | undefined)[] {
  const { title, chosen, target } = connection;
  const fault = faultOf(connection);
  return [
    `**${markdownText(title)}**`,
    fault && fact(fault.cause, editorWriter(target?.aim)(fault.explanation)),
    ...(target ? scopeFacts(target) : []),
    fact('Kubeconfig', chosen.kubeconfig),
    fact('Files', chosen.from?.join(', ')),
    fact('Credentials from', chosen.demo || chosen.from ? undefined : vscode.env.remoteName),
    fact('Scanned', target?.scan && !isWatched(target) ? describeTime(readAtOf(target, target.scan)) : undefined),
  ];
}

function scopeFacts({ target, cloud }: TargetState): (string | undefined)[] {
  const facts = targetFacts(target, cloud).map(([label, value]) => fact(label, value));
  return [...facts, fact('API server', target.cluster?.server)];
}

function resourceParagraphs(resource: ResourceReport, { causes, aim }: TargetState): (string | undefined)[] {
  const { id, name, verdict, reason, evidence, notes, release } = resource;
  return [
    `**${markdownText(name)}** · ${verdict}`,
    markdownText(reason),
    checklist(evidence),
    ...resourceFacts(resource).map(([label, value]) => fact(label, value)),
    fact('Likely cause', causes.find((cause) => cause.resourceIds.includes(id))?.summary),
    ...notes.map(markdownText),
    ...(release ? [`**${TO_RELEASE}:**`, ...releaseLines(release, editorWriter(aim)).map(markdownText)] : []),
  ];
}

/** Never an age, since VS Code keeps a tooltip until the next redraw. */
function describeTime(time: string): string {
  return `${time.slice(0, 10)} ${timeOfDay(time)}`;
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
