import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import {
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
  type CodeAction,
  type CodeLens,
  type CompletionList,
  type Diagnostic,
  type InitializeResult,
  type Location,
  type Position,
  type PublishDiagnosticsParams,
  type Range,
  type ShowMessageParams,
} from 'vscode-languageserver-protocol/node.js';
import { TextDocument } from 'vscode-languageserver-textdocument';

export interface ClientOptions {
  env: Record<string, string | undefined>;
  folder: string;
  initializationOptions?: object;
}

export type Client = Awaited<ReturnType<typeof startClient>>;

/** A client that knows nothing but standard LSP, talking to the built `flotsam lsp --stdio`. */
export async function startClient({ env, folder, initializationOptions }: ClientOptions) {
  const server = spawn(process.execPath, ['dist/cli.js', 'lsp', '--stdio'], {
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const rpc = createMessageConnection(new StreamMessageReader(server.stdout), new StreamMessageWriter(server.stdin));
  const waiting = new Map<string, (diagnostics: Diagnostic[]) => void>();
  const messages: string[] = [];
  const logged: string[] = [];
  rpc.onNotification('textDocument/publishDiagnostics', ({ uri, version, diagnostics }: PublishDiagnosticsParams) =>
    waiting.get(`${uri} ${version}`)?.(diagnostics),
  );
  rpc.onNotification('window/showMessage', ({ message }: ShowMessageParams) => void messages.push(message));
  rpc.onNotification('window/logMessage', ({ message }: ShowMessageParams) => void logged.push(message));
  rpc.listen();

  const root = pathToFileURL(folder).href;
  const { capabilities } = await rpc.sendRequest<InitializeResult>('initialize', {
    processId: null,
    rootUri: root,
    workspaceFolders: [{ uri: root, name: 'test' }],
    capabilities: {},
    initializationOptions,
  });
  await rpc.sendNotification('initialized', {});

  /** Runs a command of the server's, and returns the message that it showed. */
  async function run(command: string, ...args: unknown[]) {
    await rpc.sendRequest('workspace/executeCommand', { command, arguments: args });
    return messages.at(-1);
  }

  function open(name: string, text: string, languageId = 'yaml') {
    const uri = name.includes(':') ? name : `${root}/${name}`;
    const document = TextDocument.create(uri, languageId, 1, text);
    const published = () => new Promise<Diagnostic[]>((resolve) => waiting.set(`${uri} ${document.version}`, resolve));
    let diagnostics = published();
    void rpc.sendNotification('textDocument/didOpen', { textDocument: { uri, languageId, version: 1, text } });

    const textDocument = { uri };
    const rangeOf = (part: string): Range => {
      const start = document.getText().indexOf(part);
      if (start < 0) throw new Error(`${name} does not hold ${part}`);
      return { start: document.positionAt(start), end: document.positionAt(start + part.length) };
    };
    const inside = (part: string): Position => document.positionAt(document.offsetAt(rangeOf(part).end) - 1);
    const ask = <T>(method: string, params: object) =>
      rpc.sendRequest<T>(`textDocument/${method}`, { textDocument, ...params });
    const edit = (range: Range, newText: string) => {
      const contentChanges = [{ range, text: newText }];
      TextDocument.update(document, contentChanges, document.version + 1);
      diagnostics = published();
      void rpc.sendNotification('textDocument/didChange', {
        textDocument: { uri, version: document.version },
        contentChanges,
      });
    };
    const fixes = (range: Range) => ask<CodeAction[]>('codeAction', { range, context: { diagnostics: [] } });
    return {
      text: (range?: Range) => document.getText(range),
      diagnostics: () => diagnostics,
      /** Each diagnostic's code, and the text under it. */
      squiggles: async () => (await diagnostics).map(({ code, range }) => [code, document.getText(range)]),
      replace: (part: string, newText: string) => edit(rangeOf(part), newText),
      fixes: async () => (await Promise.all((await diagnostics).map(({ range }) => fixes(range)))).flat(),
      apply(fix: CodeAction | undefined) {
        for (const { range, newText } of (fix?.edit?.changes?.[uri] ?? []).toReversed()) edit(range, newText);
      },
      hover: (part: string) =>
        ask<{ range: Range; contents: { value: string } } | null>('hover', { position: inside(part) }),
      definition: (part: string) => ask<Location[]>('definition', { position: inside(part) }),
      references: (part: string) =>
        ask<Location[]>('references', { position: inside(part), context: { includeDeclaration: true } }),
      completionAfter: async (part: string) =>
        (await ask<CompletionList>('completion', { position: rangeOf(part).end })).items,
      lenses: () => ask<CodeLens[]>('codeLens', {}),
    };
  }

  return {
    capabilities,
    messages,
    logged,
    run,
    open,
    symbols: (query: string) =>
      rpc.sendRequest<{ name: string; containerName: string; location: Location }[]>('workspace/symbol', { query }),
    async openResource({ uri }: Location) {
      return open(uri, (await rpc.sendRequest<{ text: string }>('workspace/textDocumentContent', { uri })).text);
    },
    async close() {
      const exited = once(server, 'exit');
      await rpc.sendRequest('shutdown');
      await rpc.sendNotification('exit');
      await exited;
      rpc.dispose();
    },
  };
}
