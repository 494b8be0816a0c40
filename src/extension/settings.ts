import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import * as vscode from 'vscode';
import type { ConnectOptions, PolicyPlaces, ScopeOptions } from '../common/connect-options.ts';
import { UserError } from '../common/errors.ts';
import type { ConnectParams } from '../protocol/messages.ts';

export type SortOrder = 'name' | 'cost' | 'age';

interface Settings {
  kubeconfig: string;
  contexts: Record<string, ScopeOptions | undefined>;
  policy: string;
  'azure.signIn': 'microsoftAccount' | 'credentialChain';
  'azure.tenant': string;
  'azure.cloud': string;
  'azure.endpoint': string;
  'gcp.endpoint': string;
  livePrices: boolean;
  autoRefresh: boolean;
  'explorer.sortBy': SortOrder;
}

/** An empty setting is an unset one. */
export function setting<K extends keyof Settings>(key: K): Settings[K] | undefined {
  return vscode.workspace.getConfiguration('flotsam').get<Settings[K]>(key) || undefined;
}

/** A relative path is refused: it would let the folder that happens to be open choose the file. */
export function pathSetting(key: 'kubeconfig' | 'policy'): string | undefined {
  const path = setting(key);
  if (path === undefined || isAbsolute(path)) return path;
  if (/^~[/\\]/.test(path)) return join(homedir(), path.slice(2));
  throw new UserError(
    'input',
    `The setting flotsam.${key} is "${path}".`,
    'Give a full path, or one that starts with ~/.',
  );
}

/** What the user chose, with their settings filled in. Files and the demo get nothing that leads to a real service. */
export function connectParams(chosen: ConnectOptions): ConnectParams {
  const policies = { policy: pathSetting('policy'), folders: workspaceFolders() };
  if (chosen.demo || chosen.from) return { options: { ...policies, ...chosen } };

  const defaults = {
    kubeconfig: pathSetting('kubeconfig'),
    tenant: setting('azure.tenant'),
    azureCloud: setting('azure.cloud'),
    livePrices: setting('livePrices'),
  };
  const scope = chosen.context === undefined ? undefined : setting('contexts')?.[chosen.context];
  return {
    options: { ...defaults, ...scope, ...policies, ...chosen },
    endpoints: { azure: setting('azure.endpoint'), gcp: setting('gcp.endpoint') },
    editorSignIn: setting('azure.signIn') !== 'credentialChain',
  };
}

/** A setting that is wrong names no policy here. Connecting reports it. */
export function policyPlaces(): PolicyPlaces {
  const folders = workspaceFolders();
  try {
    return { policy: pathSetting('policy'), folders };
  } catch {
    return { folders };
  }
}

function workspaceFolders(): string[] | undefined {
  return vscode.workspace.workspaceFolders?.flatMap(({ uri }) => (uri.scheme === 'file' ? uri.fsPath : []));
}
