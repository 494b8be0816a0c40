import type { CloudRequest } from '../../cloud.ts';
import { messageOf, UserError } from '../../../common/errors.ts';
import type { AzureEnvironment } from '../environments.ts';
import { AZURE_SIDE } from '../id.ts';
import { exchange } from './arm.ts';
import type { Sdk } from './sdk.ts';
import type { TokenSource } from './tokens.ts';

interface SignInContext {
  environment: AzureEnvironment;
  endpoint: URL;
  sdk: Sdk;
  subscription: string;
}

/** A ready token if there is one, else the face's, else the credential chain. Nothing is asked until it is called. */
export function tokenSourceFor({ env, tokens, options }: CloudRequest, context: SignInContext): TokenSource {
  const ready = env.FLOTSAM_AZURE_TOKEN?.trim().replace(/^Bearer\s+/i, '');
  if (ready) return readyToken(ready);

  let tenant = options.tenant;
  let source: TokenSource | undefined;
  const choose = async (): Promise<TokenSource> => {
    const { environment } = context;
    if (!tokens) return (await import('./credential-chain.ts')).credentialChain(env, environment, tenant);
    return {
      getToken: (challenge) => tokens({ side: AZURE_SIDE, environment: environment.name, tenant, challenge }),
      renewal: 'Sign in to your Microsoft account again.',
    };
  };
  return {
    get renewal() {
      return source?.renewal ?? 'Check the AZURE_ variables, or unset them to use the Azure CLI.';
    },
    async getToken(challenge) {
      tenant ??= await discoverTenant(context);
      try {
        source ??= await choose();
        return await source.getToken(challenge);
      } catch (error) {
        throw error instanceof UserError ? error : new UserError('signed-out', messageOf(error), this.renewal);
      }
    },
  };
}

function readyToken(token: string): TokenSource {
  const command = 'az account get-access-token --query accessToken -o tsv';
  if (!/^[\x21-\x7e]+$/.test(token))
    throw new UserError('input', 'FLOTSAM_AZURE_TOKEN does not hold a token.', `Set it to the output of: ${command}`);
  return {
    getToken: () => Promise.resolve(token),
    renewal: `Put a fresh token in FLOTSAM_AZURE_TOKEN, from: ${command}`,
  };
}

/** Asked without a token, Resource Manager names the tenant that a subscription belongs to. */
async function discoverTenant({ endpoint, sdk, subscription }: SignInContext): Promise<string | undefined> {
  const { headers } = await exchange(endpoint, sdk.url(`/subscriptions/${subscription}?api-version=2022-12-01`));
  return /authorization_uri="[^"]*\/([0-9a-f]{8}-[0-9a-f-]{27})\b/i.exec(headers['www-authenticate'] ?? '')?.[1];
}
