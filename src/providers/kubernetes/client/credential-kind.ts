import { parse } from 'node:path';
import { codeOf } from '../../../common/errors.ts';
import { shellWord } from '../../../common/text.ts';
import type { ClusterAccess } from './kubeconfig.ts';

/** How a context signs in. It holds no secret, and so none of a plugin's arguments. */
export interface CredentialKind {
  /** As in a sentence: `the token in /run/token`. */
  name: string;
  /** What to do when it has expired or is refused. */
  renewal: string;
}

type Plugin = NonNullable<ClusterAccess['user']['exec']>;

export function credentialKindOf({ name: context, user, userEntry }: ClusterAccess): CredentialKind {
  const entry = userEntry ? `user ${userEntry.name} in ${userEntry.path}` : `context ${context}`;
  const check = `check with "kubectl --context ${shellWord(context)} get nodes"`;
  const inKubeconfig = (what: string): CredentialKind => ({
    name: `the ${what} of ${entry}`,
    renewal: `Renew the ${what} of ${entry}, or fetch that kubeconfig again.`,
  });
  const inFile = (what: string, path: string): CredentialKind => ({
    name: `the ${what} in ${path}`,
    renewal: `Put a current ${what} in ${path}.`,
  });

  if (user.tokenFile) return inFile('token', user.tokenFile);
  if (user.token) return inKubeconfig('token');
  if (user.exec) {
    const name = `the credential plugin ${user.exec.command}`;
    return { name, renewal: `${loginBehind(user.exec) ?? `Sign in again for ${name}`}, and ${check}.` };
  }
  if (user['auth-provider']) {
    const name = `the auth provider ${user['auth-provider'].name}`;
    return { name, renewal: `Sign in again for ${name}, and ${check}.` };
  }
  if (user['client-certificate-data']) return inKubeconfig('client certificate');
  if (user['client-certificate']) return inFile('client certificate', user['client-certificate']);
  if (user.username) return inKubeconfig('password');
  return { name: 'no credential', renewal: `Give ${entry} a credential, and ${check}.` };
}

/** An API server answers a bad client certificate with a 401, but a proxy before it may end the handshake. */
export function isCertificateRejected(error: unknown): boolean {
  return /_ALERT_.*(CERTIFICATE|UNKNOWN_CA)/.test(codeOf(error) ?? '');
}

/** How to renew the login that a well-known plugin draws on. */
function loginBehind({ command, args, env }: Plugin): string | undefined {
  switch (parse(command).name) {
    case 'aws':
    case 'aws-iam-authenticator': {
      const flagged = args.find((_, index) => args[index - 1] === '--profile');
      const profile = flagged ?? env.find(({ name }) => name === 'AWS_PROFILE')?.value;
      return `Run "aws sso login${profile ? ` --profile ${shellWord(profile)}` : ''}" or renew your AWS keys`;
    }
    case 'gke-gcloud-auth-plugin':
      return args.includes('--use_application_default_credentials')
        ? 'Run "gcloud auth application-default login"'
        : 'Run "gcloud auth login"';
    case 'kubelogin':
      return args.some((arg) => /(^|=)azurecli$/.test(arg)) ? 'Run "az login"' : undefined;
    default:
      return undefined;
  }
}
