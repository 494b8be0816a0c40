import { fromHttp } from '@aws-sdk/credential-provider-http';
import { fromIni } from '@aws-sdk/credential-provider-ini';
import { fromSSO } from '@aws-sdk/credential-provider-sso';
import { fromTokenFile } from '@aws-sdk/credential-provider-web-identity';
import { getDefaultRoleAssumer, getDefaultRoleAssumerWithWebIdentity } from '@aws-sdk/nested-clients/sts';
import { fromInstanceMetadata } from '@smithy/credential-provider-imds';
import { UserError } from '../../../common/errors.ts';
import { shellWord } from '../../../common/text.ts';
import { clientSettings, namedProfile, type Settings } from './settings.ts';
import type { AwsTransport } from './transport.ts';

export interface Keys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
  accountId?: string;
}

export interface SignIn {
  /** Such as `profile prod`. */
  name: string;
  /** What to do when it fails, or when AWS refuses its keys. */
  fix: string;
  getKeys(): Promise<Keys>;
}

const OPT_IN = 'FLOTSAM_AWS_CREDENTIAL';

/**
 * Chooses one way to sign in, in the AWS CLI's order. Unlike the SDK's default chain, it never goes on
 * to another identity when that one fails, and never ends at a metadata address.
 */
export function chooseSignIn(settings: Settings, region: string, transport: AwsTransport): SignIn {
  const { env, files, profile } = settings;
  if (env[OPT_IN]) return chooseRole(settings);

  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (accessKeyId || secretAccessKey) {
    const fix = 'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to current keys, or unset both to use a profile.';
    if (!accessKeyId || !secretAccessKey) throw new UserError('signed-out', 'Only half of an AWS key is set.', fix);
    const keys = { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined };
    return { name: 'the keys in the environment', fix, getKeys: () => Promise.resolve(keys) };
  }

  const sts = { ...clientSettings(settings, transport, 'sts'), region };
  const roleAssumerWithWebIdentity = getDefaultRoleAssumerWithWebIdentity(sts);
  const { AWS_WEB_IDENTITY_TOKEN_FILE: webIdentityTokenFile, AWS_ROLE_ARN: roleArn } = env;
  if (webIdentityTokenFile && roleArn && !namedProfile(env)) {
    const roleSessionName = env.AWS_ROLE_SESSION_NAME || 'flotsam';
    return {
      name: `role ${roleArn}`,
      fix: "Check AWS_WEB_IDENTITY_TOKEN_FILE, and that the role's trust policy accepts that token.",
      getKeys: fromTokenFile({ webIdentityTokenFile, roleArn, roleSessionName, roleAssumerWithWebIdentity }),
    };
  }

  if (!profile) throw noProfile(settings);
  const name = `profile ${files.profile}`;
  const option = `--profile ${shellWord(files.profile)}`;
  const init = { ...files, clientConfig: clientSettings(settings, transport) };
  // `fromIni` would look for an SSO profile in the process's files, not in these.
  if (profile.sso_account_id && !profile.role_arn && !profile.aws_access_key_id && !profile.credential_process) {
    return { name, fix: `Run: aws sso login ${option}`, getKeys: fromSSO(init) };
  }
  return {
    name,
    fix: `Sign in again until this works: aws sts get-caller-identity ${option}`,
    getKeys: fromIni({ ...init, roleAssumer: getDefaultRoleAssumer(sts), roleAssumerWithWebIdentity }),
  };
}

function chooseRole({ env }: Settings): SignIn {
  const fix = `Check that a role is assigned here, or unset ${OPT_IN}.`;
  if (env[OPT_IN] === 'instance') return { name: "this instance's role", fix, getKeys: fromInstanceMetadata() };
  if (env[OPT_IN] !== 'container') {
    throw new UserError(
      'input',
      `${OPT_IN} is "${env[OPT_IN] ?? ''}".`,
      'Set it to instance or container, or unset it.',
    );
  }
  const getKeys = fromHttp({
    awsContainerCredentialsFullUri: env.AWS_CONTAINER_CREDENTIALS_FULL_URI ?? '',
    awsContainerCredentialsRelativeUri: env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI ?? '',
    awsContainerAuthorizationToken: env.AWS_CONTAINER_AUTHORIZATION_TOKEN ?? '',
    awsContainerAuthorizationTokenFile: env.AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE ?? '',
  });
  return { name: "this container's role", fix, getKeys };
}

function noProfile({ env, files }: Settings): UserError {
  if (namedProfile(env)) {
    const message = `There is no AWS profile ${files.profile} in ${files.configFilepath} or ${files.filepath}.`;
    return new UserError('signed-out', message, 'Set AWS_PROFILE to one of: aws configure list-profiles');
  }
  const fix = `Set AWS_PROFILE, or run aws configure sso. For the role of a pod or an instance, set ${OPT_IN} to container or instance.`;
  return new UserError('signed-out', 'No AWS credentials were found.', fix);
}
