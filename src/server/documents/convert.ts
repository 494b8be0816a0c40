import { existsSync } from 'node:fs';
import { DiagnosticSeverity, type Diagnostic, type Location, type Range } from 'vscode-languageserver/node.js';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import type { OpenDocument } from '../../app/index.ts';
import type { DocumentProblem, Span } from '../../assistant/problem.ts';
import type { LocatedObject } from '../../assistant/resources/view.ts';
import { parseResourceUri, resourceUri } from '../../protocol/resource-uri.ts';
import { plainLines } from '../../report/escape.ts';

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
): Diagnostic {
  return {
    range: rangeOf(document, span),
    source: 'flotsam',
    code,
    codeDescription: DOCS && { href: new URL(`${docs.page}#${docs.heading}`, DOCS).href },
    severity: SEVERITIES[severity],
    message: plainLines(message),
    relatedInformation: related?.map((other) => ({
      location: { uri: document.uri, range: rangeOf(document, other.span) },
      message: plainLines(other.message),
    })),
  };
}

/** The top of an object's read-only document. */
export function locationOf({ view: { targetId }, known: { source, id, name } }: LocatedObject): Location {
  const top = { line: 0, character: 0 };
  return { uri: resourceUri({ targetId, source, id }, name), range: { start: top, end: top } };
}
