import { readFileSync } from 'node:fs';
import type { Agent, OutgoingHttpHeaders } from 'node:http';
import type { RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Environment } from '../../engine/cloud.ts';
import { codeOf, messageOf, UserError } from '../../engine/errors.ts';
import type { Clock } from '../../engine/ports.ts';
import { MINUTE } from '../../engine/time.ts';
import { proxyFor } from '../../net/proxy.ts';
import { signInWithin } from '../../net/time-limit.ts';
import { signInFix, type ClusterAccess } from './kubeconfig.ts';

/** Token files rotate, and a plugin's token may have no expiry, so credentials are fetched again this often. */
const REFRESH_AFTER_MS = MINUTE;
/** Long enough for a login in a browser. */
const PLUGIN_TIME_LIMIT_MS = 2 * MINUTE;

/** Signs requests for one context, through @kubernetes/client-node. */
export class Credentials {
  private config: KubeConfig | undefined;
  private current: { options: Promise<RequestOptions>; fetchedAt: number } | undefined;
  /** The options that the present `config` has made. */
  private issued = new WeakSet<RequestOptions>();
  private readonly agents: Agent[] = [];

  constructor(
    private readonly access: ClusterAccess,
    private readonly env: Environment,
    private readonly clock: Clock,
  ) {}

  /** Request options that will not need fetching again for `goodForMs`. */
  fresh(goodForMs = 0): Promise<RequestOptions> {
    const now = this.clock.now();
    if (!this.current || now + goodForMs - this.current.fetchedAt > REFRESH_AFTER_MS) {
      this.current = { options: this.fetchInTime(), fetchedAt: now };
    }
    return this.current.options;
  }

  /** Drops what the server has rejected, so that the plugin runs again: once, however many requests failed with it. */
  forget(rejected: RequestOptions): void {
    if (!this.issued.has(rejected)) return;
    this.issued = new WeakSet();
    this.config = this.current = undefined;
  }

  close(): void {
    for (const agent of this.agents) agent.destroy();
  }

  private async fetchInTime(): Promise<RequestOptions> {
    try {
      return await signInWithin(PLUGIN_TIME_LIMIT_MS, this.clock, this.fetch());
    } catch (error) {
      throw this.explain(error);
    }
  }

  private async fetch(): Promise<RequestOptions> {
    const { user } = this.access;
    const headers: OutgoingHttpHeaders = {};
    if (user['as-groups'].length > 0) headers['Impersonate-Group'] = user['as-groups'];
    if (user['as-uid']) headers['Impersonate-Uid'] = user['as-uid'];
    for (const [key, values] of Object.entries(user['as-user-extra'] ?? {}))
      headers[`Impersonate-Extra-${encodeURIComponent(key)}`] = values;
    const options: RequestOptions = { headers };
    this.issued.add(options);
    this.config ??= this.newConfig();
    await this.config.applyToHTTPSOptions(options);
    if (user.tokenFile) headers.Authorization = `Bearer ${readFileSync(user.tokenFile, 'utf8').trim()}`;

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
        authProvider: user['auth-provider'],
        exec: user.exec && { ...user.exec, env: [...this.pluginEnvironment(), ...user.exec.env] },
      },
    );
    return config;
  }

  /** What kubectl tells a credential plugin, and the library does not. */
  private pluginEnvironment(): { name: string; value: string | undefined }[] {
    const { cluster, user } = this.access;
    const spec = { interactive: false, cluster: user.exec?.provideClusterInfo ? clusterInfoOf(cluster) : undefined };
    const KUBERNETES_EXEC_INFO = JSON.stringify({ kind: 'ExecCredential', apiVersion: user.exec?.apiVersion, spec });
    return Object.entries({ ...this.env, KUBERNETES_EXEC_INFO }).map(([name, value]) => ({ name, value }));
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
    const cause = unparsed ? 'its output is not an ExecCredential' : messageOf(error).trim().replace(/\s+/g, ' ');
    const who = user.exec ? `The credential plugin ${user.exec.command} failed` : 'Cannot load the credentials';
    const message = `${who} for context ${name}: ${cause.slice(0, 400).replace(/\.$/, '')}.`;
    return new UserError('signed-out', message, signInFix(this.access));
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
