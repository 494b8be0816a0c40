import { TextDocument } from 'vscode-languageserver-textdocument';
import {
  CodeActionKind,
  CodeLensRefreshRequest,
  CompletionItemKind,
  LSPErrorCodes,
  MarkupKind,
  ResponseError,
  TextDocuments,
  TextDocumentSyncKind,
  type Connection,
  type InitializeParams,
  type ServerCapabilities,
  type TextDocumentIdentifier,
} from 'vscode-languageserver/node.js';
import { URI } from 'vscode-uri';
import { Assistant, type TargetRegistry } from '../../app/index.ts';
import type { PolicyPlaces } from '../../common/connect-options.ts';
import { explainError, UserError } from '../../common/errors.ts';
import { POLICY_PLACES_CHANGED, type InitializationOptions } from '../../protocol/messages.ts';
import { parseResourceUri, RESOURCE_SCHEME } from '../../protocol/resource-uri.ts';
import { plainText } from '../../report/escape.ts';
import { serve } from '../calls.ts';
import { CONNECT_COMMAND, lensCommand, runCommand, SERVER_COMMANDS } from './commands.ts';
import { locationOf, openDocument, rangeOf, symbolOf } from './convert.ts';
import { Diagnostics } from './diagnostics.ts';

/** LSP 3.18's request for a document that only the server has. The library does not declare it yet. */
const CONTENT_REQUEST = 'workspace/textDocumentContent';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  workspaceSymbolProvider: true,
  codeLensProvider: {},
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  completionProvider: {},
};

const FOR_OTHER_EDITORS = {
  executeCommandProvider: { commands: SERVER_COMMANDS },
  workspace: { textDocumentContent: { schemes: [RESOURCE_SCHEME] } } as ServerCapabilities['workspace'],
};

/** What the client said of itself. */
interface Client {
  isExtension: boolean;
  policyPlaces: PolicyPlaces;
  refreshesLenses: boolean;
  /** The options of a target that its user has configured it to open at once. */
  connect?: unknown;
}

/** Serves the features of documents. Call what it returns on `initialize`, for the capabilities to announce. */
export function registerDocumentFeatures(
  connection: Connection,
  registry: TargetRegistry,
): (params: InitializeParams) => ServerCapabilities {
  let client: Client = { isExtension: false, policyPlaces: {}, refreshesLenses: false };
  const assistant = new Assistant({
    env: registry.env,
    policyPlaces: () => client.policyPlaces,
    targets: () => registry.all(),
  });
  const documents = new TextDocuments(TextDocument);
  const diagnostics = new Diagnostics(connection, assistant, () => client.isExtension);

  documents.onDidChangeContent(({ document }) => diagnostics.refresh(document));
  documents.onDidClose(({ document }) => diagnostics.forget(document));
  documents.onDidSave(({ document }) => {
    if (assistant.isPolicy(openDocument(document))) documents.all().forEach((each) => diagnostics.refresh(each));
  });
  const refresh = (isStale: (document: TextDocument) => boolean): void => {
    for (const each of documents.all().filter(isStale)) diagnostics.refresh(each);
    if (client.refreshesLenses) connection.sendRequest(CodeLensRefreshRequest.type).catch(() => undefined);
  };
  // A connection can put a policy in force.
  registry.onDidChange((targetId) =>
    refresh((each) => parseResourceUri(each.uri)?.targetId === targetId || assistant.isPolicy(openDocument(each))),
  );
  connection.onNotification(POLICY_PLACES_CHANGED, (policyPlaces: PolicyPlaces) => {
    client = { ...client, policyPlaces };
    refresh(() => true);
  });
  documents.listen(connection);

  const inDocument =
    <P extends { textDocument: TextDocumentIdentifier }, R>(answer: (document: TextDocument, params: P) => R) =>
    (params: P): R | undefined => {
      const document = documents.get(params.textDocument.uri);
      return document && answer(document, params);
    };

  connection.onCodeAction((params) => {
    const document = documents.get(params.textDocument.uri);
    return document && diagnostics.fixes(document, params);
  });
  connection.onHover(
    inDocument((document, { position }) => {
      const hover = assistant.hover(openDocument(document), document.offsetAt(position));
      return (
        hover && {
          range: rangeOf(document, hover.span),
          contents: { kind: MarkupKind.Markdown, value: hover.markdown },
        }
      );
    }),
  );
  connection.onDefinition(
    inDocument((document, { position }) =>
      assistant.definitions(openDocument(document), document.offsetAt(position)).map(locationOf),
    ),
  );
  connection.onReferences(
    inDocument((document, { position }) =>
      assistant.references(openDocument(document), document.offsetAt(position)).map(locationOf),
    ),
  );
  connection.onCodeLens(
    inDocument((document) =>
      assistant.lenses(openDocument(document)).map((lens) => ({
        range: rangeOf(document, lens.span),
        // An editor draws `$(name)` in a title as an icon.
        command: lensCommand({ ...lens, title: plainText(lens.title).replaceAll('$(', '$ (') }, client.isExtension),
      })),
    ),
  );
  connection.onCompletion(
    inDocument((document, { position }) => {
      const completions = assistant.completions(openDocument(document), document.offsetAt(position));
      const items = completions.map(({ label, text, span, isKey, documentation }) => ({
        label,
        documentation,
        kind: isKey ? CompletionItemKind.Property : CompletionItemKind.Value,
        textEdit: { range: rangeOf(document, span), newText: text },
      }));
      // Values are narrowed by what has been typed, so the editor must ask again.
      return { isIncomplete: completions.some(({ isKey }) => !isKey), items };
    }),
  );
  connection.onWorkspaceSymbol(({ query }) =>
    assistant.search(query).map((each) => symbolOf(each, client.isExtension)),
  );

  serveResourceText(connection, registry, assistant);
  const run = (command: string, argument: unknown): Promise<void> =>
    runCommand(connection, registry, { command, argument, folders: client.policyPlaces.folders ?? [] });
  connection.onExecuteCommand(({ command, arguments: given }) => run(command, given?.[0]));
  connection.onInitialized(() => {
    if (client.connect !== undefined) void run(CONNECT_COMMAND, client.connect);
  });

  return (params) => {
    client = clientOf(params);
    return client.isExtension ? CAPABILITIES : { ...CAPABILITIES, ...FOR_OTHER_EDITORS };
  };
}

function serveResourceText(connection: Connection, registry: TargetRegistry, assistant: Assistant): void {
  const textOf = async (uri: string, signal?: AbortSignal): Promise<{ text: string }> => {
    const address = parseResourceUri(uri);
    if (!address) throw new UserError('input', `${uri} is not the address of a resource.`, 'Open it from the list.');
    return { text: await assistant.resourceText(registry.get(address.targetId), address, signal) };
  };
  serve(connection, 'flotsam/documentContent', ({ uri }, { signal }) => textOf(uri, signal));
  connection.onRequest(CONTENT_REQUEST, ({ uri }: { uri: string }) =>
    textOf(uri).catch((error: unknown) => new ResponseError(LSPErrorCodes.RequestFailed, explainError(error))),
  );
}

function clientOf({ initializationOptions, workspaceFolders, capabilities }: InitializeParams): Client {
  const options = (initializationOptions ?? {}) as InitializationOptions & Pick<Client, 'connect'>;
  return {
    // Only the extension knows of workspace trust.
    isExtension: options.isTrusted !== undefined,
    policyPlaces: options.policyPlaces ?? { folders: (workspaceFolders ?? []).map(({ uri }) => URI.parse(uri).fsPath) },
    refreshesLenses: capabilities.workspace?.codeLens?.refreshSupport === true,
    connect: options.connect,
  };
}
