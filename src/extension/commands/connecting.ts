import * as vscode from 'vscode';
import type { ConnectOptions } from '../../common/connect-options.ts';
import { UserError } from '../../common/errors.ts';
import { plainText } from '../../report/escape.ts';
import { assertTrusted } from '../connector.ts';
import { EXPLORER_VIEW } from '../explorer/explorer.ts';
import { isSignedOut } from '../explorer/status.ts';
import { showFailure } from '../failures.ts';
import { pathSetting } from '../settings.ts';
import { chooseAccount } from '../sign-in.ts';
import type { TargetState } from '../targets.ts';
import { answered, targetOf, type CommandContext, type Subject } from './subjects.ts';

interface Way extends vscode.QuickPickItem {
  choose?: () => ConnectOptions | Promise<ConnectOptions>;
}

/** Opens the demo's AKS cluster, or another of its clusters once that is open. */
export async function openDemo(context: CommandContext): Promise<void> {
  const demos = context.targets.all().filter((target) => target.demo);
  if (demos.length === 0) {
    await connectAndShow(context, { demo: true });
    offerOtherDemos(context).catch((error: unknown) => showFailure(error, context));
    return;
  }
  const rest = otherDemoContexts(context);
  if (rest.length === 0) return showExplorer();
  const name = answered(await vscode.window.showQuickPick(rest, { placeHolder: 'Add another demo cluster' }));
  await connectAndShow(context, { demo: true, context: name });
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
  const options = { title: 'Open a snapshot, or exports of kubectl, az or gcloud', canSelectMany: true };
  const chosen = files ?? answered(await vscode.window.showOpenDialog(options));
  await connectAndShow(context, { from: chosen.map((uri) => uri.fsPath) });
}

export async function disconnect(context: CommandContext, subject: Subject): Promise<void> {
  await context.connector.disconnect(await targetOf(context, subject));
}

/** Does again whatever failed last. */
export async function retry({ connector, targets }: CommandContext): Promise<void> {
  if (connector.state.type === 'failed' && targets.all().length === 0) await connector.connect(connector.state.chosen);
  else for (const target of targets.all()) await connector.reconnect(target);
}

export async function signIn(context: CommandContext, { targetId }: Subject): Promise<void> {
  assertTrusted();
  const { connector, targets } = context;
  const named = targetId === undefined ? targets.all() : [targets.get(targetId)];
  const signedOut = named.filter(isSignedOut);
  const concerned = signedOut.length > 0 ? signedOut : named.filter(usesMicrosoftAccount);
  if (concerned.length === 0) return connector.state.type === 'failed' ? retry(context) : connect(context);

  if (concerned.some(usesMicrosoftAccount)) await chooseAccount();
  for (const target of concerned) await connector.reconnect(target);
}

export async function chooseTenant(context: CommandContext, subject: Subject): Promise<void> {
  const target = await targetOf(context, subject);
  if (target.cloud?.side !== 'azure' || target.target.mode !== 'live') {
    throw new UserError('input', `${target.label} does not sign in to Azure.`, 'Choose a connected AKS cluster.');
  }
  const tenant = answered(
    await vscode.window.showInputBox({
      title: 'Microsoft Entra tenant',
      prompt: "A tenant id or domain. Leave it empty for the subscription's own.",
      value: target.params.options.tenant,
    }),
  );
  await context.connector.reconnect(target, { tenant: tenant.trim() || undefined });
}

export async function openDemoTerminal(context: CommandContext, subject: Subject): Promise<void> {
  const { label, demo } = await targetOf(context, subject);
  if (!demo) throw new UserError('input', `${label} is not a demo.`, 'Run Flotsam: Open Demo first.');
  const message = `KUBECONFIG and the Flotsam endpoints point at the sandbox. Try: kubectl --context ${label} get nodes`;
  vscode.window.createTerminal({ name: `Flotsam ${label}`, env: demo.env, message }).show();
}

function usesMicrosoftAccount({ params, cloud }: TargetState): boolean {
  return params.editorSignIn === true && cloud?.side === 'azure';
}

async function connectAndShow({ connector }: CommandContext, chosen: ConnectOptions): Promise<void> {
  await showExplorer();
  await connector.connect(chosen);
}

async function showExplorer(): Promise<void> {
  await vscode.commands.executeCommand(`${EXPLORER_VIEW}.focus`);
}

function otherDemoContexts({ targets }: CommandContext): string[] {
  const demos = targets.all().filter((target) => target.demo);
  return (demos[0]?.demo?.contexts ?? []).filter((name) => demos.every(({ label }) => label !== name));
}

async function offerOtherDemos(context: CommandContext): Promise<void> {
  const offers = otherDemoContexts(context).map((name) => ({ name, title: `Add ${name}` }));
  const message = 'The demo is simulated on this machine, so delete whatever you like.';
  const offer = await vscode.window.showInformationMessage(message, ...offers);
  if (offer) await context.connector.connect({ demo: true, context: offer.name });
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
  const way = answered(await vscode.window.showQuickPick(ways, { placeHolder, matchOnDescription: true }));
  return answered(await way.choose?.());
}

async function chooseRetired(): Promise<ConnectOptions> {
  const clouds = [
    { label: 'GKE', id: "The UID of the cluster's kube-system namespace", option: 'project', place: 'Its project' },
    { label: 'EKS', id: "The cluster's name", option: 'region', place: 'Its region' },
  ];
  const cloud = answered(await vscode.window.showQuickPick(clouds, { placeHolder: 'What kind of cluster was it?' }));
  const ask = async (prompt: string): Promise<string> =>
    answered(await vscode.window.showInputBox({ prompt, ignoreFocusOut: true })).trim();
  return { retiredCluster: await ask(cloud.id), [cloud.option]: await ask(cloud.place) };
}
