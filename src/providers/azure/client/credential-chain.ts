import {
  AzureCliCredential,
  ClientCertificateCredential,
  ClientSecretCredential,
  WorkloadIdentityCredential,
  type TokenCredential,
} from '@azure/identity';
import type { Environment } from '../../../common/environment.ts';
import { messageOf, UserError } from '../../../common/errors.ts';
import { shellWord } from '../../../common/text.ts';
import { requestTimeoutMs } from '../../../net/http.ts';
import type { AzureEnvironment } from '../environments.ts';
import type { TokenSource } from './tokens.ts';

/** A login in Cloud Shell or by a managed identity has one tenant, and many releases of the CLI refuse to be told it. */
const TENANT_REFUSED = /Tenant shouldn't be specified/;

interface Link {
  name: string;
  credential: TokenCredential;
  fix(claims: string | undefined): string;
}

/**
 * The first that is configured of: a service principal in the environment, workload identity, the Azure CLI.
 * One that fails is reported, never passed over, because the next would be somebody else.
 */
export function credentialChain(env: Environment, environment: AzureEnvironment, tenant?: string): TokenSource {
  const scope = `${environment.resourceManager}/.default`;
  const link = servicePrincipal(env, environment, tenant) ?? azureCli(env, scope, tenant);
  const getToken = async (challenge?: string): Promise<string> => {
    const encoded = /\bclaims="([^"]+)"/.exec(challenge ?? '')?.[1];
    const claims = encoded && Buffer.from(encoded, 'base64').toString();
    try {
      const token = await link.credential.getToken(scope, { claims });
      if (token) return token.token;
      throw new Error('It gave no token');
    } catch (error) {
      const cause = claims ? 'Azure demands a stronger sign-in' : (messageOf(error).trim().split('\n')[0] ?? '');
      const message = `Could not sign in to Azure through ${link.name}: ${cause.trim().replace(/\.$/, '')}.`;
      throw new UserError('signed-out', message, link.fix(encoded));
    }
  };
  return { getToken, renewal: link.fix(undefined) };
}

function servicePrincipal(env: Environment, environment: AzureEnvironment, tenant?: string): Link | undefined {
  const { AZURE_CLIENT_ID: clientId, AZURE_CLIENT_SECRET: secret } = env;
  const { AZURE_CLIENT_CERTIFICATE_PATH: certificatePath, AZURE_FEDERATED_TOKEN_FILE: tokenFilePath } = env;
  const tenantId = env.AZURE_TENANT_ID || tenant;
  if (!clientId || !tenantId) return undefined;

  const authorityHost = env.AZURE_AUTHORITY_HOST || environment.authority;
  // Instance discovery asks the public cloud about any other authority, which a sealed network cannot reach.
  const options = { authorityHost, disableInstanceDiscovery: true };
  const link = (variable: string, credential: TokenCredential): Link => ({
    name: variable,
    credential,
    fix: () => `Check ${variable}, AZURE_CLIENT_ID and AZURE_TENANT_ID, or unset them to use the Azure CLI.`,
  });
  if (secret) return link('AZURE_CLIENT_SECRET', new ClientSecretCredential(tenantId, clientId, secret, options));
  if (certificatePath) {
    const certificate = { certificatePath, certificatePassword: env.AZURE_CLIENT_CERTIFICATE_PASSWORD };
    return link(
      'AZURE_CLIENT_CERTIFICATE_PATH',
      new ClientCertificateCredential(tenantId, clientId, certificate, options),
    );
  }
  if (!tokenFilePath) return undefined;
  return link(
    'AZURE_FEDERATED_TOKEN_FILE',
    new WorkloadIdentityCredential({ ...options, tenantId, clientId, tokenFilePath }),
  );
}

function azureCli(env: Environment, scope: string, tenantId?: string): Link {
  const inTenant = (id: string | undefined): AzureCliCredential =>
    new AzureCliCredential({ tenantId: id, processTimeoutInMs: requestTimeoutMs(env) });
  return {
    name: 'the Azure CLI',
    credential: {
      getToken: (scopes, options) =>
        inTenant(tenantId)
          .getToken(scopes, options)
          .catch((error: unknown) => {
            if (!TENANT_REFUSED.test(messageOf(error))) throw error;
            return inTenant(undefined).getToken(scopes, options);
          }),
    },
    fix(claims) {
      const tenant = tenantId ? ['--tenant', tenantId] : [];
      const challenge = claims ? ['--scope', scope, '--claims-challenge', claims] : [];
      return `Run: ${['az', 'login', ...tenant, ...challenge].map(shellWord).join(' ')}`;
    },
  };
}
