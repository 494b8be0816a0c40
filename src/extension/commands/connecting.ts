import * as vscode from 'vscode';
import type { ConnectOptions } from '../../common/connect-options.ts';
import { UserError } from '../../common/errors.ts';
import { plainText } from '../../report/escape.ts';
import { titleOfChoice, type Connection } from '../connections.ts';
import { assertTrusted } from '../connector.ts';
import { EXPLORER_VIEW } from '../explorer/explorer.ts';
import { showFailure } from '../failures.ts';
import { askToPick, askToType } from '../prompts.ts';
import { connectParams, pathSetting } from '../settings.ts';
import { chooseAccount } from '../sign-in.ts';
import { faultOf } from '../fault.ts';
import { isWatched } from '../watch-state.ts';
import {
  answered,
  connectionOf,
  connectionsOf,
  isNamed,
  targetOf,
  type CommandContext,
  type Subject,
} from './subjects.ts';

interface Way extends vscode.QuickPickItem {
  choose?: () => ConnectOptions | Promise<ConnectOptions>;
}

interface Demo extends vscode.QuickPickItem {
  chosen: ConnectOptions;
}

/** Opens the demo's AKS cluster, or another of its clusters once that is open. */
export async function openDemo(context: CommandContext): Promise<void> {
  const demos = context.targets.all().filter((target) => target.demo);
  if (demos.length === 0) {
    await connectAndShow(context, { demo: true });
    offerOtherDemos(context).catch((error: unknown) => showFailure(error, context));
    return;
  }
  const rest = otherDemos(context);
  if (rest.length === 0) return showExplorer();
  const { chosen } = answered(await askToPick(rest, { placeHolder: 'Add another demo cluster' }));
  await connectAndShow(context, chosen);
}

/** Asks which cluster no longer exists, and offers the demo's while that is open. */
export async function connectRetired(context: CommandContext): Promise<void> {
  const demos = otherDemos(context).filter(({ chosen }) => chosen.retiredCluster !== undefined);
  const chosen = await chooseRetired(demos);
  if (!chosen.demo) assertTrusted();
  await connectAndShow(context, chosen);
}

/** A keybinding can name the context. */
export async function connect(context: CommandContext, { name }: Subject = {}): Promise<void> {
  assertTrusted();
  const kubeconfig = pathSetting('kubeconfig');
  await connectAndShow(
    context,
    name === undefined ? await chooseContext(context, kubeconfig) : { kubeconfig, context: name },
  );
}

/** From the palette it asks for the files. The file explorer passes its selection. */
export async function openSnapshot(context: CommandContext, files: readonly vscode.Uri[] | undefined): Promise<void> {
  const chosen = files ?? (await chooseFiles());
  await connectAndShow(context, { from: chosen.map((uri) => uri.fsPath) });
}

export async function disconnect(context: CommandContext, subject: Subject): Promise<void> {
  await context.connector.disconnect(await connectionOf(context, subject));
  context.explorer.setFilter('');
}

/** One connection if the command names it, else all of them, those from before a reload included. */
export async function retry(context: CommandContext, subject: Subject): Promise<void> {
  const { connections, connector } = context;
  await connections.recalled;
  const all = isNamed(subject) ? [] : connections.all();
  const chosen = all.length > 0 ? all : [await connectionOf(context, subject)];
  await Promise.all(chosen.map((connection) => connector.reconnect(connection)));
}

/** Renews what has expired: VS Code's Microsoft account, or else whatever a fresh connection runs or reads. */
export async function signIn(context: CommandContext, subject: Subject): Promise<void> {
  assertTrusted();
  if (!isNamed(subject) && context.connections.wanted().length === 0) return connect(context);
  const named = await connectionsOf(context, subject);
  const signedOut = named.filter((connection) => faultOf(connection)?.trouble === 'signed-out');
  // With nothing expired, the user wants another account.
  const concerned = signedOut.length > 0 ? signedOut : named.filter(({ target }) => target?.cloud?.side === 'azure');
  const needsAccount = (connection: Connection): boolean =>
    usesMicrosoftAccount(connection.chosen) && (signedOut.length === 0 || faultOf(connection)?.side === 'azure');

  if (concerned.some(needsAccount)) await chooseAccount();
  else if (signedOut.length === 0) {
    throw new UserError(
      'input',
      'No login has expired, and none of them is one that VS Code makes.',
      'To use another, sign in from a terminal and run Flotsam: Reconnect.',
    );
  }
  await Promise.all(concerned.map((connection) => reconnectAndWatch(context, connection)));
}

/** Whoever signs in to close a watch's gap wants the watch to go on. */
async function reconnectAndWatch(context: CommandContext, connection: Connection): Promise<void> {
  await context.connector.reconnect(connection);
  const { target } = context.connections.find(connection.id) ?? {};
  if (target && connection.target && isWatched(connection.target))
    await context.targets.watches.start(target.id, { isResumed: true });
}

export async function chooseTenant(context: CommandContext, subject: Subject): Promise<void> {
  const connection = await connectionOf(context, subject);
  const { target, title, chosen } = connection;
  // One that failed to connect may have failed for want of the tenant.
  if (chosen.demo || chosen.from || (target && target.cloud?.side !== 'azure')) {
    throw new UserError('input', `${title} does not sign in to Azure.`, 'Choose a connected AKS cluster.');
  }
  const tenant = answered(
    await askToType({
      title: 'Microsoft Entra tenant',
      prompt: "A tenant id or domain. Leave it empty for the subscription's own.",
      value: connectParams(chosen).options.tenant,
    }),
  );
  await context.connector.reconnect({ ...connection, chosen: { ...chosen, tenant: tenant.trim() || undefined } });
}

export async function openDemoTerminal(context: CommandContext, subject: Subject): Promise<void> {
  const { label, demo } = await targetOf(context, subject);
  if (!demo) throw new UserError('input', `${label} is not a demo.`, 'Run Flotsam: Open Demo first.');
  const message = `KUBECONFIG and the Flotsam endpoints point at the sandbox. Try: kubectl --context ${label} get nodes`;
  vscode.window.createTerminal({ name: `Flotsam ${label}`, env: demo.env, message }).show();
}

/** A ready token in the environment is used in place of any account. */
function usesMicrosoftAccount(chosen: ConnectOptions): boolean {
  return connectParams(chosen).editorSignIn === true && !process.env.FLOTSAM_AZURE_TOKEN;
}

/** On Windows and Linux, one dialog cannot offer both files and folders. */
async function chooseFiles(): Promise<vscode.Uri[]> {
  const ways = [
    { label: 'Files…', description: 'a snapshot, or exports of kubectl, az, aws or gcloud', canSelectFolders: false },
    { label: 'A folder…', description: 'every export in it', canSelectFolders: true },
  ];
  const title = 'Open a snapshot';
  const { canSelectFolders } = answered(await askToPick(ways, { title }));
  const options = { title, canSelectFolders, canSelectFiles: !canSelectFolders, canSelectMany: true };
  return answered(await vscode.window.showOpenDialog(options));
}

async function connectAndShow({ connector }: CommandContext, chosen: ConnectOptions): Promise<void> {
  await showExplorer();
  await connector.connect(chosen);
}

export async function showExplorer(): Promise<void> {
  await vscode.commands.executeCommand(`${EXPLORER_VIEW}.focus`);
}

/** The demo's clusters that are not open yet. Nothing until one is. */
function otherDemos({ targets }: CommandContext): Demo[] {
  const open = targets.all().filter((target) => target.demo);
  const { contexts = [], retired = [] } = open[0]?.demo ?? {};
  const demos = [
    ...contexts.map((name) => ({ label: name, chosen: { demo: true, context: name } })),
    ...retired.map((scope) => ({
      label: titleOfChoice(scope),
      description: `a deleted ${scope.region ? 'EKS' : 'GKE'} cluster of the demo`,
      chosen: { demo: true, ...scope },
    })),
  ];
  return demos.filter(({ label }) => open.every((target) => target.label !== label));
}

async function offerOtherDemos(context: CommandContext): Promise<void> {
  // A notification has room for few buttons.
  const offers = otherDemos(context)
    .filter(({ chosen }) => chosen.context)
    .map(({ label, chosen }) => ({ chosen, title: `Add ${label}` }));
  if (offers.length === 0) return;
  const message = 'The demo is simulated on this machine, so delete whatever you like.';
  const offer = await vscode.window.showInformationMessage(message, ...offers);
  if (offer) await context.connector.connect(offer.chosen);
}

async function chooseContext(context: CommandContext, kubeconfig: string | undefined): Promise<ConnectOptions> {
  const ways: Way[] = [];
  let placeHolder = 'Choose a kubeconfig context. Connecting only reads.';
  try {
    const contexts = await context.server.request('flotsam/contexts', { kubeconfig });
    for (const { name, server = '', isCurrent } of contexts.sort((a, b) => Number(b.isCurrent) - Number(a.isCurrent))) {
      const description = plainText(isCurrent ? `${server} (current)` : server);
      ways.push({ label: plainText(name), description, choose: () => ({ kubeconfig, context: name }) });
    }
    if (contexts.length === 0) placeHolder = 'No kubeconfig context was found.';
  } catch (error) {
    showFailure(error, context);
    placeHolder = 'The kubeconfig could not be read.';
  }
  ways.push(
    { label: '', kind: vscode.QuickPickItemKind.Separator },
    {
      label: '$(file) Another kubeconfig file…',
      description: 'it can run programs, so choose only one that you trust',
      choose: async () => {
        const [file] = answered(await vscode.window.showOpenDialog({ title: 'Choose a kubeconfig' }));
        return chooseContext(context, answered(file).fsPath);
      },
    },
    { label: '$(history) A GKE or EKS cluster that no longer exists…', choose: chooseRetired },
  );
  const way = answered(await askToPick(ways, { placeHolder, matchOnDescription: true }));
  return answered(await way.choose?.());
}

async function chooseRetired(demos: readonly Demo[] = []): Promise<ConnectOptions> {
  const clouds = [
    {
      label: 'GKE',
      id: "The UID of the cluster's kube-system namespace, or its node tag",
      option: 'project',
      place: 'Its project',
    },
    { label: 'EKS', id: "The cluster's name", option: 'region', place: 'Its region' },
  ];
  const cloud = answered(await askToPick([...clouds, ...demos], { placeHolder: 'What kind of cluster was it?' }));
  if ('chosen' in cloud) return cloud.chosen;
  const ask = async (prompt: string): Promise<string> => answered(await askToType({ prompt })).trim();
  return { retiredCluster: await ask(cloud.id), [cloud.option]: await ask(cloud.place) };
}
