import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseKnownFiles } from '@smithy/core/config';
import type { Environment } from '../../../common/environment.ts';
import { parseEndpoint } from '../../../net/http.ts';
import type { AwsTransport } from './transport.ts';

type Section = Readonly<Record<string, string | undefined>>;

/** The user's AWS configuration, found through the given environment and not the process's. */
export interface Settings {
  env: Environment;
  /** In the form that the SDK's credential providers take. */
  files: { profile: string; filepath: string; configFilepath: string; ignoreCache: true };
  profile: Section | undefined;
  /** The `[services]` section that the profile names. */
  services: Section | undefined;
}

/** What every SDK client is given, so that none falls back on a default of its own. */
export interface ClientSettings {
  requestHandler: AwsTransport;
  endpoint: string | undefined;
  ignoreConfiguredEndpointUrls: true;
  defaultsMode: 'standard';
  retryMode: 'standard';
  useFipsEndpoint: boolean;
  useDualstackEndpoint: boolean;
  userAgentAppId: string;
}

/** In the order of version 2 of the AWS CLI. The SDK for JavaScript reads only the first. */
export function namedProfile(env: Environment): string | undefined {
  return env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || undefined;
}

export async function loadSettings(env: Environment): Promise<Settings> {
  const home = env.HOME || env.USERPROFILE || homedir();
  const locate = (path: string | undefined, name: string): string =>
    path ? path.replace(/^~(?=[/\\])/, () => home) : join(home, '.aws', name);
  const files = {
    profile: namedProfile(env) ?? 'default',
    filepath: locate(env.AWS_SHARED_CREDENTIALS_FILE, 'credentials'),
    configFilepath: locate(env.AWS_CONFIG_FILE, 'config'),
    ignoreCache: true,
  } as const;
  const sections: Record<string, Section | undefined> = await parseKnownFiles(files);
  const profile = sections[files.profile];
  return { env, files, profile, services: sections[`services.${profile?.services ?? ''}`] };
}

/** As in `AWS_ENDPOINT_URL_EC2` and a profile's `[services]` section. */
export type AwsService = 'ec2' | 'sts' | 'elastic_load_balancing' | 'elastic_load_balancing_v2';

/** Without a `service`, only an endpoint that is set for all of them applies. */
export function clientSettings(settings: Settings, transport: AwsTransport, service?: AwsService): ClientSettings {
  return {
    requestHandler: transport,
    endpoint: endpointOf(settings, service),
    ignoreConfiguredEndpointUrls: true,
    // The mode `auto` would ask the instance metadata service where it runs.
    defaultsMode: 'standard',
    retryMode: 'standard',
    useFipsEndpoint: isSet(settings, 'use_fips_endpoint'),
    useDualstackEndpoint: isSet(settings, 'use_dualstack_endpoint'),
    userAgentAppId: 'flotsam',
  };
}

function endpointOf(settings: Settings, service = ''): string | undefined {
  const { env, profile, services } = settings;
  if (isSet(settings, 'ignore_configured_endpoint_urls')) return undefined;
  const variable = `AWS_ENDPOINT_URL_${service.toUpperCase()}`;
  const [name, url] =
    Object.entries({
      [variable]: env[variable],
      AWS_ENDPOINT_URL: env.AWS_ENDPOINT_URL,
      "The profile's endpoint_url": services?.[`${service}.endpoint_url`] ?? profile?.endpoint_url,
    }).find(([, value]) => value) ?? [];
  return name && url && parseEndpoint(name, url).href;
}

function isSet({ env, profile }: Settings, key: string): boolean {
  return (env[`AWS_${key.toUpperCase()}`] || profile?.[key])?.toLowerCase() === 'true';
}
