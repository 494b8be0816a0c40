import type { CloudRequest } from '../../cloud.ts';
import { messageOf, UserError } from '../../../common/errors.ts';
import type { AzureEnvironment } from '../environments.ts';
import { AZURE_SIDE } from '../id.ts';
import { exchange } from './arm.ts';
import { SIGN_IN_FIX } from './reply.ts';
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
  if (ready) {
    if (/^[\x21-\x7e]+$/.test(ready)) return () => Promise.resolve(ready);
    const fix = 'Set it to the output of: az account get-access-token --query accessToken -o tsv';
    throw new UserError('input', 'FLOTSAM_AZURE_TOKEN does not hold a token.', fix);
  }

  let tenant = options.tenant;
  let chain: TokenSource | undefined;
  return async (challenge) => {
    tenant ??= await discoverTenant(context);
    try {
      if (tokens) return await tokens({ side: AZURE_SIDE, environment: context.environment.name, tenant, challenge });
      chain ??= (await import('./credential-chain.ts')).credentialChain(env, context.environment, tenant);
      return await chain(challenge);
    } catch (error) {
      throw error instanceof UserError ? error : new UserError('signed-out', messageOf(error), SIGN_IN_FIX);
    }
  };
}

/** Asked without a token, Resource Manager names the tenant that a subscription belongs to. */
async function discoverTenant({ endpoint, sdk, subscription }: SignInContext): Promise<string | undefined> {
  const { headers } = await exchange(endpoint, sdk.url(`/subscriptions/${subscription}?api-version=2022-12-01`));
  return /authorization_uri="[^"]*\/([0-9a-f]{8}-[0-9a-f-]{27})\b/i.exec(headers['www-authenticate'] ?? '')?.[1];
}
