import { setTimeout } from 'node:timers/promises';
import { CodeActionKind, type CodeAction, type CodeActionParams, type Connection } from 'vscode-languageserver/node.js';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Assistant } from '../../app/index.ts';
import type { DocumentProblem } from '../../assistant/problem.ts';
import { messageOf } from '../../common/errors.ts';
import { diagnosticOf, openDocument, rangeOf } from './convert.ts';

/** The pause after an edit grows with the cost of a check: none for a manifest, half a second for a 50 MB dump. */
const CHARACTERS_PER_MS_OF_PAUSE = 100_000;

const CHECK_FAILED: DocumentProblem = {
  code: 'dump-unreadable',
  severity: 'warning',
  span: { start: 0, end: 0 },
  message: 'Flotsam failed while it checked this file, so nothing in it is marked.\nIts log has the error.',
  docs: { page: 'assistant.md', heading: 'dump-unreadable' },
};

interface Check {
  cancel: AbortController;
  /** Nothing if the document changed first. */
  problems: Promise<DocumentProblem[] | undefined>;
}

/** Keeps each open document's diagnostics up to date, and offers their fixes. */
export class Diagnostics {
  private readonly checks = new Map<string, Check>();

  constructor(
    private readonly connection: Connection,
    private readonly assistant: Assistant,
    private readonly isExtension: () => boolean,
  ) {}

  refresh(document: TextDocument): void {
    const earlier = this.checks.get(document.uri);
    earlier?.cancel.abort();
    const cancel = new AbortController();
    const pauseMs = earlier ? document.getText().length / CHARACTERS_PER_MS_OF_PAUSE : 0;
    this.checks.set(document.uri, { cancel, problems: this.check(document, pauseMs, cancel.signal) });
  }

  forget(document: TextDocument): void {
    this.checks.get(document.uri)?.cancel.abort();
    this.checks.delete(document.uri);
    this.publish(document, []);
  }

  async fixes(document: TextDocument, { range, context }: CodeActionParams): Promise<CodeAction[]> {
    if (context.only?.every((kind) => kind !== CodeActionKind.QuickFix && kind !== CodeActionKind.Empty)) return [];
    const check = this.checks.get(document.uri);
    const problems = await check?.problems;
    // The offsets of an older text would edit the wrong place.
    if (!problems || check?.cancel.signal.aborted) return [];
    // Whole lines, because the cursor is seldom on the squiggle itself.
    const start = document.offsetAt({ line: range.start.line, character: 0 });
    const end = document.offsetAt({ line: range.end.line, character: Number.MAX_SAFE_INTEGER });
    return problems
      .filter(({ span }) => span.start <= end && span.end >= start)
      .flatMap((problem) =>
        (problem.fixes ?? []).map(({ title, edits, isCertain }) => ({
          title,
          kind: CodeActionKind.QuickFix,
          isPreferred: isCertain,
          diagnostics: [diagnosticOf(document, problem, this.isExtension())],
          edit: {
            changes: {
              [document.uri]: edits.map(({ span, text }) => ({ range: rangeOf(document, span), newText: text })),
            },
          },
        })),
      );
  }

  private async check(
    document: TextDocument,
    pauseMs: number,
    signal: AbortSignal,
  ): Promise<DocumentProblem[] | undefined> {
    try {
      await setTimeout(pauseMs, undefined, { signal });
      const problems = await this.assistant.problems(openDocument(document), signal);
      signal.throwIfAborted();
      this.publish(document, problems);
      return problems;
    } catch (error) {
      if (signal.aborted) return undefined;
      this.connection.console.error(`Could not check ${document.uri}: ${(error as Error).stack ?? messageOf(error)}`);
      this.publish(document, [CHECK_FAILED]);
      return undefined;
    }
  }

  private publish(document: TextDocument, problems: readonly DocumentProblem[]): void {
    const { uri, version } = document;
    const diagnostics = problems.map((problem) => diagnosticOf(document, problem, this.isExtension()));
    this.connection.sendDiagnostics({ uri, version, diagnostics }).catch(() => undefined);
  }
}
