import { readFile } from 'node:fs/promises';
import {
  ExternalAccountAuthorizedUserClient,
  ExternalAccountClient,
  GoogleAuth,
  JWT,
  UserRefreshClient,
  type AuthClient,
  type ExternalAccountAuthorizedUserClientOptions,
  type ExternalAccountClientOptions,
} from 'google-auth-library';
import * as z from 'zod';
import { decodeText } from '../../../common/decode.ts';
import { parseJsonText } from '../../../common/json.ts';

export const COMPUTE_SCOPE = 'https://www.googleapis.com/auth/compute';
/** The source account must reach the IAM service too. */
const IMPERSONATION_SCOPE = 'https://www.googleapis.com/auth/cloud-platform';

const fileSchema = z.looseObject({ type: z.string(), client_email: z.string().optional() });

export interface SignInClient {
  client: AuthClient;
  identity: string;
}

/** Builds the client for a credentials file. Unlike the library's own search, it runs and probes nothing. */
export async function readCredentialsFile(path: string, timeoutMs: number): Promise<SignInClient> {
  // Parsed here, because JSON's own message for a damaged file would quote the key.
  const json = parseJsonText(fileSchema, decodeText(await readFile(path)));
  const client = json && clientFor(json, { transporterOptions: { timeout: timeoutMs } });
  if (!json || !client) throw new Error(`${path} is not a Google credentials file`);
  return { client, identity: json.client_email ?? `the ${json.type} credentials in ${path}` };
}

/** Each client checks the fields of its own type. */
function clientFor(
  json: z.output<typeof fileSchema>,
  options: { transporterOptions: { timeout: number } },
): AuthClient | null {
  switch (json.type) {
    case 'authorized_user':
    case 'service_account': {
      const client =
        json.type === 'service_account'
          ? new JWT({ ...options, scopes: COMPUTE_SCOPE })
          : new UserRefreshClient(options);
      client.fromJSON(json);
      return client;
    }
    case 'impersonated_service_account':
      return new GoogleAuth({ scopes: IMPERSONATION_SCOPE }).fromImpersonatedJSON(json);
    case 'external_account':
      return ExternalAccountClient.fromJSON({ ...json, ...options } as ExternalAccountClientOptions);
    case 'external_account_authorized_user':
      return new ExternalAccountAuthorizedUserClient({
        ...json,
        ...options,
      } as ExternalAccountAuthorizedUserClientOptions);
    default:
      return null;
  }
}
