import { NodeHttpHandler } from '@smithy/node-http-handler';
import { HttpsProxyAgent } from 'https-proxy-agent';
import type { Environment } from '../../engine/cloud.ts';
import { UserError } from '../../engine/errors.ts';
import { parseTime } from '../../engine/time.ts';
import { isLoopback, requestTimeoutMs } from '../../net/http.ts';

type Handle = NodeHttpHandler['handle'];

/** Carries every request to AWS, sign-ins included. The SDK itself knows nothing of proxies. */
export class Transport extends NodeHttpHandler {
  /** AWS's clock at its last reply. */
  serverTime: number | undefined;
  private readonly proxied: NodeHttpHandler | undefined;

  constructor(private readonly env: Environment) {
    const limits = { connectionTimeout: requestTimeoutMs(env), socketTimeout: requestTimeoutMs(env) };
    super(limits);
    const proxy = env.HTTPS_PROXY || env.https_proxy;
    this.proxied = proxy ? new NodeHttpHandler({ ...limits, httpsAgent: agentFor(proxy) }) : undefined;
  }

  override async handle(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    const url = new URL(`${request.protocol}//${request.hostname}:${request.port ?? ''}`);
    const reply = await (this.proxied && !bypassesProxy(url, this.env)
      ? this.proxied.handle(request, options)
      : super.handle(request, options));
    this.serverTime = parseTime(reply.response.headers.date);
    return reply;
  }

  override destroy(): void {
    super.destroy();
    this.proxied?.destroy();
  }
}

export function bypassesProxy(url: URL, env: Environment): boolean {
  const entries = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(/[\s,]+/);
  const names = [url.hostname, `${url.hostname}:${url.port || '443'}`];
  const covers = (entry: string): boolean =>
    entry === '*' || names.some((name) => `.${name}`.endsWith(`.${entry.replace(/^\*?\./, '')}`));
  return isLoopback(url) || entries.filter(Boolean).some(covers);
}

function agentFor(proxy: string): HttpsProxyAgent<string> {
  const url = proxy.includes('://') ? proxy : `http://${proxy}`;
  // The value may hold a password, so the message leaves it out.
  if (!URL.canParse(url)) throw new UserError('input', 'HTTPS_PROXY is not a URL.', 'Write it like http://host:3128.');
  return new HttpsProxyAgent(url, { keepAlive: true });
}
