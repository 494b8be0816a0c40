import { existsSync, readFileSync, statSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import type { ContextInfo } from '../../../common/connect-options.ts';
import { decodeText } from '../../../common/decode.ts';
import type { Environment } from '../../../common/environment.ts';
import { ChoiceNeeded, codeOf, messageOf, UserError } from '../../../common/errors.ts';
import { describeMalformed } from '../../../common/malformed.ts';
import { withOptions } from '../../../common/next-step.ts';
import { listed } from '../../../common/text.ts';
import { listOf, optional, optionalText, section } from '../object.ts';

// The files are merged here because @kubernetes/client-node differs from kubectl: it lets the last
// file win, rejects repeated names and missing files, and quotes the file, tokens and all, in its errors.

const SERVICE_ACCOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';

/** YAML reads an unquoted `2024` as a number, which kubectl accepts as a name. */
const name = z.union([z.string(), z.number()]).transform(String);

const clusterSchema = section({
  server: optionalText,
  'certificate-authority': optionalText,
  'certificate-authority-data': optionalText,
  'insecure-skip-tls-verify': optional(z.boolean()),
  'tls-server-name': optionalText,
  'proxy-url': optionalText,
  'disable-compression': optional(z.boolean()),
  extensions: listOf(z.object({ name, extension: z.unknown().optional() })),
});

const userSchema = section({
  token: optionalText,
  tokenFile: optionalText,
  username: optionalText,
  password: optionalText,
  'client-certificate': optionalText,
  'client-certificate-data': optionalText,
  'client-key': optionalText,
  'client-key-data': optionalText,
  as: optionalText,
  'as-uid': optionalText,
  'as-groups': listOf(z.string()),
  'as-user-extra': optional(z.record(z.string(), listOf(z.string()))),
  'auth-provider': optional(z.looseObject({ name: z.string() })),
  exec: optional(
    z.object({
      apiVersion: optionalText,
      command: z.string(),
      args: listOf(name),
      env: listOf(z.object({ name: z.string(), value: name })),
      installHint: optionalText,
      provideClusterInfo: optional(z.boolean()),
    }),
  ),
});

const fileSchema = section({
  'current-context': optional(name),
  clusters: listOf(z.object({ name, cluster: clusterSchema })),
  users: listOf(z.object({ name, user: userSchema })),
  contexts: listOf(z.object({ name, context: section({ cluster: optional(name), user: optional(name) }) })),
});

type Kubeconfig = z.output<typeof fileSchema>;
type KubeconfigFile = Kubeconfig & { path: string };

/** One context, with every path made absolute. */
export interface ClusterAccess {
  name: string;
  server: URL;
  cluster: z.output<typeof clusterSchema>;
  user: z.output<typeof userSchema>;
  /** The kubeconfig that holds the user, and their name in it. */
  userEntry?: { name: string; path: string };
  /** The kubeconfigs that it was read from. */
  paths: readonly string[];
}

export interface KubeconfigChoice {
  kubeconfig?: string;
  context?: string;
}

/** What request paths are appended to. A server such as Rancher's has a path of its own. */
export function rootUrlOf({ server }: ClusterAccess): string {
  return server.origin + server.pathname.replace(/\/$/, '');
}

export function listContexts(choice: KubeconfigChoice, env: Environment): ContextInfo[] {
  const config = merge(readFiles(choice, env));
  return [...new Set(config.contexts.map((each) => each.name))].map((context) => ({
    name: context,
    server: named(config.clusters, named(config.contexts, context)?.context.cluster)?.cluster.server,
    isCurrent: context === config['current-context'],
  }));
}

export function resolveContext(choice: KubeconfigChoice, env: Environment): ClusterAccess {
  const files = readFiles(choice, env);
  return files.length > 0 ? contextIn(files, choice.context) : inCluster(choice, env);
}

/**
 * The context with the user that its files give it now, or as it was if they give none. Throws if it has come to
 * lead elsewhere: its new credential is not for the old server, and the new server is not the one that was chosen.
 */
export function withCurrentUser(access: ClusterAccess): ClusterAccess {
  const now = readAgain(access);
  if (!now) return access;
  if (isDeepStrictEqual(routeOf(now), routeOf(access))) return { ...access, user: now.user, userEntry: now.userEntry };
  const change =
    rootUrlOf(now) === rootUrlOf(access)
      ? `now reaches ${rootUrlOf(access)} with another certificate authority or proxy`
      : `now points at ${rootUrlOf(now)}, and this connection is to ${rootUrlOf(access)}`;
  throw new UserError('refused', `Context ${access.name} ${change}.`, 'Reconnect, or run the command again.');
}

function readAgain({ name: context, paths }: ClusterAccess): ClusterAccess | undefined {
  try {
    // A pipe can be read only once, and a second try could block.
    return paths.every((path) => statSync(path).isFile()) ? contextIn(paths.map(readFile), context) : undefined;
  } catch {
    return undefined;
  }
}

/** All that decides who gets a request. */
function routeOf(access: ClusterAccess): unknown[] {
  const { cluster } = access;
  const keys = ['certificate-authority', 'certificate-authority-data', 'tls-server-name', 'proxy-url'] as const;
  return [rootUrlOf(access), cluster['insecure-skip-tls-verify'] === true, ...keys.map((key) => cluster[key])];
}

function contextIn(files: readonly KubeconfigFile[], chosen: string | undefined): ClusterAccess {
  const config = merge(files);
  const wanted = chosen ?? config['current-context'];
  const context = named(config.contexts, wanted);
  if (!context) {
    const names = config.contexts.map((each) => each.name);
    if (names.length === 0) throw badKubeconfig('The kubeconfig has no contexts.');
    const problem = wanted ? `The kubeconfig has no context "${wanted}".` : 'The kubeconfig has no current context.';
    throw new ChoiceNeeded(problem, withOptions(`Choose one of: ${listed(names, 10)}.`, 'context'), 'context', names);
  }

  const cluster = named(config.clusters, context.context.cluster)?.cluster;
  if (!cluster?.server) throw badKubeconfig(`Context "${context.name}" names no cluster that has a server.`);
  const user = context.context.user ? named(config.users, context.context.user)?.user : userSchema.parse({});
  if (!user) throw badKubeconfig(`Context "${context.name}" names a user that the kubeconfig does not have.`);
  const [userEntry] = files.flatMap(({ path, users }) =>
    users.filter((each) => each.user === user).map((each) => ({ name: each.name, path })),
  );
  return {
    name: context.name,
    server: serverUrl(cluster.server),
    cluster,
    user,
    userEntry,
    paths: files.map(({ path }) => path),
  };
}

function readFiles({ kubeconfig }: KubeconfigChoice, env: Environment): KubeconfigFile[] {
  if (kubeconfig) return [readFile(kubeconfig)];
  return defaultPaths(env).filter(existsSync).map(readFile);
}

function defaultPaths(env: Environment): string[] {
  if (env.KUBECONFIG) return env.KUBECONFIG.split(delimiter).filter(Boolean);
  return [join(env.HOME ?? env.USERPROFILE ?? homedir(), '.kube', 'config')];
}

function readFile(path: string): KubeconfigFile {
  try {
    const document = parseDocument(decodeText(readFileSync(path)), { uniqueKeys: false, merge: true });
    const [problem] = document.errors;
    if (problem) throw new Error(`line ${problem.linePos?.[0].line ?? 1} is not valid YAML`);
    return { ...withAbsolutePaths(fileSchema.parse(document.toJS()), dirname(path)), path };
  } catch (error) {
    const cause =
      codeOf(error) === 'ENOENT' ? 'it does not exist' : codeOf(error) ? messageOf(error) : describeMalformed(error);
    throw badKubeconfig(`Cannot use the kubeconfig ${path}: ${cause}.`);
  }
}

function withAbsolutePaths(file: Kubeconfig, folder: string): Kubeconfig {
  for (const { cluster } of file.clusters) {
    cluster['certificate-authority'] &&= resolve(folder, cluster['certificate-authority']);
  }
  for (const { user } of file.users) {
    for (const key of ['tokenFile', 'client-certificate', 'client-key'] as const)
      user[key] &&= resolve(folder, user[key]);
    // A bare command is looked up on PATH.
    if (user.exec && /[/\\]/.test(user.exec.command)) user.exec.command = resolve(folder, user.exec.command);
  }
  return file;
}

function merge(files: readonly Kubeconfig[]): Kubeconfig {
  return {
    'current-context': files.map((file) => file['current-context']).find(Boolean),
    clusters: files.flatMap((file) => file.clusters),
    users: files.flatMap((file) => file.users),
    contexts: files.flatMap((file) => file.contexts),
  };
}

/** The first file that sets a name wins. */
function named<T extends { name: string }>(entries: readonly T[], wanted: string | undefined): T | undefined {
  return entries.find((entry) => entry.name === wanted);
}

function inCluster({ context }: KubeconfigChoice, env: Environment): ClusterAccess {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  const folder = env.FLOTSAM_SERVICE_ACCOUNT_DIR ?? SERVICE_ACCOUNT;
  if (!host || context !== undefined || !existsSync(join(folder, 'token'))) {
    throw new UserError(
      'input',
      `There is no kubeconfig at ${defaultPaths(env).join(' or ')}.`,
      withOptions('Set KUBECONFIG or name a file. The demo needs neither.', 'kubeconfig'),
    );
  }
  return {
    name: 'in-cluster',
    server: serverUrl(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`),
    cluster: clusterSchema.parse({ 'certificate-authority': join(folder, 'ca.crt') }),
    user: userSchema.parse({ tokenFile: join(folder, 'token') }),
    paths: [],
  };
}

function serverUrl(server: string): URL {
  const url = server.includes('://') ? server : `https://${server}`;
  if (!URL.canParse(url) || !/^https?:/.test(url))
    throw badKubeconfig(`The cluster's server, ${server}, is not a URL.`);
  return new URL(url);
}

function badKubeconfig(message: string): UserError {
  return new UserError(
    'input',
    message,
    withOptions('Check it with "kubectl config view", or name another.', 'kubeconfig'),
  );
}
