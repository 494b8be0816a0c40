import { existsSync } from 'node:fs';
import {
  DiagnosticSeverity,
  type Diagnostic,
  type Location,
  type Range,
  SymbolKind,
  type SymbolInformation,
} from 'vscode-languageserver/node.js';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import type { OpenDocument } from '../../app/index.ts';
import type { DocumentProblem, Span } from '../../assistant/problem.ts';
import type { LocatedObject } from '../../assistant/resources/view.ts';
import { OPEN_MANUAL } from '../../protocol/commands.ts';
import { parseResourceUri, resourceUri } from '../../protocol/resource-uri.ts';
import { plainLines, plainText } from '../../report/escape.ts';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
} as const;

/** The manual ships beside dist/. This module runs from dist/, from dist/chunks/ or from its source. */
const DOCS = ['../docs/', '../../docs/', '../../../docs/']
  .map((folder) => new URL(folder, import.meta.url))
  .find((folder) => existsSync(new URL('assistant.md', folder)));

export function openDocument(document: TextDocument): OpenDocument {
  const { scheme, fsPath } = URI.parse(document.uri);
  return {
    handle: document,
    text: document.getText(),
    languageId: document.languageId,
    path: scheme === 'file' ? fsPath : undefined,
    address: parseResourceUri(document.uri),
  };
}

export function rangeOf(document: TextDocument, { start, end }: Span): Range {
  return { start: document.positionAt(start), end: document.positionAt(end) };
}

export function diagnosticOf(
  document: TextDocument,
  { span, code, severity, message, docs, related }: DocumentProblem,
  isExtension: boolean,
): Diagnostic {
  return {
    range: rangeOf(document, span),
    source: 'flotsam',
    code,
    codeDescription: linkTo(docs, isExtension),
    severity: SEVERITIES[severity],
    message: plainLines(message),
    relatedInformation: related?.map((other) => ({
      location: { uri: document.uri, range: rangeOf(document, other.span) },
      message: plainLines(other.message),
    })),
  };
}

/** VS Code opens a link to a Markdown file as its source, at the top, whatever the anchor. */
function linkTo({ page, heading }: DocumentProblem['docs'], isExtension: boolean): Diagnostic['codeDescription'] {
  if (!DOCS) return undefined;
  const { href } = new URL(`${page}#${heading}`, DOCS);
  return { href: isExtension ? `command:${OPEN_MANUAL}?${encodeURIComponent(JSON.stringify([href]))}` : href };
}

/** The top of an object's read-only document. */
export function locationOf({ view: { targetId }, known: { source, id, name } }: LocatedObject): Location {
  const top = { line: 0, character: 0 };
  return { uri: resourceUri({ targetId, source, id }, name), range: { start: top, end: top } };
}

/**
 * VS Code sends only the first word of a query. It keeps the symbols that have that word in their name and the other
 * words in their container, so for it both hold every word that can be searched for.
 */
export function symbolOf(located: LocatedObject, isExtension: boolean): SymbolInformation {
  const { name, type, resource } = located.known;
  const sort = [resource?.verdict, type].filter(Boolean).join(' ');
  const [title, container] = isExtension ? [`${name} (${sort})`, `${sort} ${name}`] : [name, sort];
  return {
    name: plainText(title),
    kind: SymbolKind.Object,
    containerName: plainText(`${container} in ${located.view.label}`),
    location: locationOf(located),
  };
}
