import * as vscode from 'vscode';
import { messageOf, UserError } from '../common/errors.ts';
import type { ClientRequests } from '../protocol/messages.ts';

interface Authority {
  provider: string;
  audience: string;
  /** The value that VS Code's `microsoft-sovereign-cloud.environment` setting must have. */
  setting?: string;
}

const AUTHORITIES: Record<string, Authority> = {
  AzureCloud: { provider: 'microsoft', audience: 'https://management.core.windows.net' },
  AzureUSGovernment: {
    provider: 'microsoft-sovereign-cloud',
    audience: 'https://management.core.usgovcloudapi.net',
    setting: 'USGovernment',
  },
  AzureChinaCloud: {
    provider: 'microsoft-sovereign-cloud',
    audience: 'https://management.core.chinacloudapi.cn',
    setting: 'ChinaCloud',
  },
};

const SIGN_IN_FIX = 'Run Flotsam: Sign In, or set flotsam.azure.signIn to credentialChain to use the Azure CLI.';

type TokenParams = ClientRequests['flotsam/token']['params'];

/** Only the server knows a subscription's tenant, and it says so when it asks for a token. */
let lastRequest: TokenParams = { side: 'azure', interactive: true };

/** A Resource Manager token from VS Code's Microsoft account. It prompts only for work that the user asked for. */
export function microsoftToken(request: TokenParams): Promise<string> {
  lastRequest = request;
  return getToken(request, request.interactive ? { createIfNone: true } : { silent: true });
}

/** Asks which account to use, even if one was chosen before. */
export async function chooseAccount(): Promise<void> {
  await getToken({ ...lastRequest, challenge: undefined }, { createIfNone: true, clearSessionPreference: true });
}

async function getToken(request: TokenParams, options: vscode.AuthenticationGetSessionOptions): Promise<string> {
  const { provider, audience } = authorityFor(request);
  const scopes = [`${audience}/.default`, ...(request.tenant ? [`VSCODE_TENANT:${request.tenant}`] : [])];
  const wanted = request.challenge ? { wwwAuthenticate: request.challenge, fallbackScopes: scopes } : scopes;
  let session: vscode.AuthenticationSession | undefined;
  try {
    session = await vscode.authentication.getSession(provider, wanted, options);
  } catch (error) {
    throw new UserError('signed-out', `The Microsoft sign-in did not finish (${messageOf(error)}).`, SIGN_IN_FIX);
  }
  if (!session) throw new UserError('signed-out', 'You are not signed in to Azure.', SIGN_IN_FIX);
  return session.accessToken;
}

function authorityFor({ side, environment = 'AzureCloud' }: TokenParams): Authority {
  const authority = side === 'azure' && vscode.workspace.isTrusted ? AUTHORITIES[environment] : undefined;
  if (!authority) throw new UserError('signed-out', `VS Code cannot sign in to ${environment} here.`, SIGN_IN_FIX);
  const chosen = vscode.workspace.getConfiguration('microsoft-sovereign-cloud').get<string>('environment');
  if (authority.setting && authority.setting !== chosen) {
    const fix = `Set microsoft-sovereign-cloud.environment to ${authority.setting}.`;
    throw new UserError('signed-out', `VS Code is not set up to sign in to ${environment}.`, fix);
  }
  return authority;
}
