import { readFileSync } from 'node:fs';
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { isDeepStrictEqual } from 'node:util';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { decodeText } from '../../../common/decode.ts';
import type { Environment } from '../../../common/environment.ts';
import { codeOf, messageOf, UserError } from '../../../common/errors.ts';
import { MINUTE, SECOND } from '../../../common/time.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import { proxyFor } from '../../../net/proxy.ts';
import { signInWithin } from '../../../net/time-limit.ts';
import { credentialKindOf } from './credential-kind.ts';
import { ExecPlugin, SIGN_IN_LIMIT_MS, type PromptListener } from './exec-plugin.ts';
import { withCurrentUser, type ClusterAccess } from './kubeconfig.ts';

/** Token files rotate, and a plugin's token may have no expiry, so credentials are fetched again this often. */
const REFRESH_AFTER_MS = MINUTE;
/** The rest of a scan must not prompt again after a failed sign-in. */
const RETRY_AFTER_MS = 5 * SECOND;

/** Signs requests for one context, through @kubernetes/client-node. */
export class KubeCredentials {
  private config: KubeConfig | undefined;
  private current: { options: Promise<RequestOptions>; staleAt: number; hasFailed?: boolean } | undefined;
  /** The options that the present `config` has made. */
  private issued = new WeakSet<RequestOptions>();
  private readonly agents: Agent[] = [];
  private readonly plugin: ExecPlugin;

  constructor(
    /** Its user follows the kubeconfig. Its server never changes. */
    public access: ClusterAccess,
    private readonly env: Environment,
    private readonly clock: Clock,
    onPrompt?: PromptListener,
  ) {
    this.plugin = new ExecPlugin(clock, onPrompt);
  }

  /** Request options that will not need fetching again for `goodForMs`. */
  fresh(goodForMs = 0): Promise<RequestOptions> {
    if (this.current && this.clock.now() + goodForMs <= this.current.staleAt) return this.current.options;
    // However long a sign-in takes, a second one must not start beside it.
    const current = (this.current = { options: this.fetchExplained(), staleAt: Infinity });
    current.options.then(
      () => (current.staleAt = this.clock.now() + REFRESH_AFTER_MS),
      () => Object.assign(current, { staleAt: this.clock.now() + RETRY_AFTER_MS, hasFailed: true }),
    );
    return current.options;
  }

  /** Drops what the server has rejected, so that the plugin runs again: once, however many requests failed with it. */
  forget(rejected: RequestOptions): void {
    const isFetching = this.current?.staleAt === Infinity;
    if (isFetching || !this.issued.has(rejected)) return;
    this.current = undefined;
    this.dropIssued();
  }

  forgetFailure(): void {
    if (this.current?.hasFailed) this.current = undefined;
  }

  close(): void {
    this.plugin.close();
    for (const agent of this.agents) agent.destroy();
  }

  private dropIssued(): void {
    this.issued = new WeakSet();
    this.config = undefined;
    this.plugin.forget();
  }

  private async fetchExplained(): Promise<RequestOptions> {
    try {
      return await this.fetch();
    } catch (error) {
      throw this.explain(error);
    }
  }

  private async fetch(): Promise<RequestOptions> {
    const before = this.access.user;
    this.access = withCurrentUser(this.access);
    const { user } = this.access;
    if (!isDeepStrictEqual(user, before)) this.dropIssued();
    const headers: OutgoingHttpHeaders = {};
    if (user['as-groups'].length > 0) headers['Impersonate-Group'] = user['as-groups'];
    if (user['as-uid']) headers['Impersonate-Uid'] = user['as-uid'];
    for (const [key, values] of Object.entries(user['as-user-extra'] ?? {}))
      headers[`Impersonate-Extra-${encodeURIComponent(key)}`] = values;
    const options: RequestOptions = { headers };
    if (user.exec) {
      const { token, ...pair } = await this.plugin.credential({ ...user.exec, env: this.pluginEnvironment() });
      if (token) headers.Authorization = `Bearer ${token}`;
      if (pair.clientKeyData) Object.assign(options, { cert: pair.clientCertificateData, key: pair.clientKeyData });
    }
    this.config ??= this.newConfig();
    await signInWithin(SIGN_IN_LIMIT_MS, this.clock, this.config.applyToHTTPSOptions(options));
    this.issued.add(options);
    if (user.tokenFile) headers.Authorization = `Bearer ${decodeText(readFileSync(user.tokenFile)).trim()}`;

    // The library makes its agents without keep-alive, which would cost a TLS handshake a page.
    this.agents.push(Object.assign(options.agent as Agent, { keepAlive: true }));
    if (this.agents.length > 3) this.agents.shift()?.destroy();
    return options;
  }

  private newConfig(): KubeConfig {
    const { server, cluster, user } = this.access;
    const config = new KubeConfig();
    config.loadFromClusterAndUser(
      {
        name: 'cluster',
        server: server.href,
        caData: cluster['certificate-authority-data'],
        caFile: cluster['certificate-authority-data'] ? undefined : cluster['certificate-authority'],
        // The library takes plain HTTP, as from `kubectl proxy`, only with this set.
        skipTLSVerify: cluster['insecure-skip-tls-verify'] === true || server.protocol === 'http:',
        tlsServerName: cluster['tls-server-name'],
        proxyUrl: cluster['proxy-url'] || proxyFor(server, this.env),
      },
      {
        name: 'user',
        token: user.token,
        username: user.username,
        password: user.password,
        certData: user['client-certificate-data'],
        certFile: user['client-certificate'],
        keyData: user['client-key-data'],
        keyFile: user['client-key'],
        impersonateUser: user.as,
        // The library writes a renewed token into it.
        authProvider: structuredClone(user['auth-provider']),
      },
    );
    return config;
  }

  /** What kubectl tells a credential plugin. */
  private pluginEnvironment(): Environment {
    const { cluster, user } = this.access;
    const spec = { interactive: false, cluster: user.exec?.provideClusterInfo ? clusterInfoOf(cluster) : undefined };
    const KUBERNETES_EXEC_INFO = JSON.stringify({ kind: 'ExecCredential', apiVersion: user.exec?.apiVersion, spec });
    const own = Object.fromEntries(user.exec?.env.map(({ name, value }) => [name, value]) ?? []);
    return { ...process.env, ...this.env, KUBERNETES_EXEC_INFO, ...own };
  }

  private explain(error: unknown): UserError {
    if (error instanceof UserError) return error;
    const { name, user } = this.access;
    const isSpawn = error instanceof Error && 'syscall' in error && String(error.syscall).startsWith('spawn');
    if (user.exec && isSpawn && codeOf(error) === 'ENOENT') {
      const fix = user.exec.installHint?.trim() ?? 'Install it, or put it on PATH.';
      return new UserError('signed-out', `The credential plugin ${user.exec.command} was not found.`, fix);
    }
    // A JSON error quotes the text that it choked on, which here may be a token.
    const unparsed = error instanceof SyntaxError || error instanceof TypeError;
    const cause = unparsed
      ? 'their provider gave none that could be read'
      : messageOf(error).trim().replace(/\s+/g, ' ');
    const who = user.exec ? `The credential plugin ${user.exec.command} failed` : 'Cannot load the credentials';
    const message = `${who} for context ${name}: ${cause.slice(0, 400).replace(/\.$/, '')}.`;
    return new UserError('signed-out', message, credentialKindOf(this.access).renewal);
  }
}

/** The `Cluster` of an ExecCredential, which holds no paths. */
function clusterInfoOf({ extensions, 'certificate-authority': caFile, ...cluster }: ClusterAccess['cluster']): object {
  return {
    ...cluster,
    'certificate-authority-data': cluster['certificate-authority-data'] ?? (caFile && readFileSync(caFile, 'base64')),
    config: extensions.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}
