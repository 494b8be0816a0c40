import { NodeHttpHandler } from '@smithy/node-http-handler';
import type { Environment } from '../../cloud.ts';
import { parseTime } from '../../../common/time.ts';
import { requestTimeoutMs } from '../../../net/http.ts';
import { agentThrough } from '../../../net/proxy-agent.ts';
import { proxyFor } from '../../../net/proxy.ts';

type Handle = NodeHttpHandler['handle'];

/** Carries every request to AWS, sign-ins included. The SDK itself knows nothing of proxies. */
export class AwsTransport extends NodeHttpHandler {
  /** AWS's clock at its last reply. */
  serverTime: number | undefined;
  private proxied: NodeHttpHandler | undefined;

  constructor(private readonly env: Environment) {
    super(limitsOf(env));
  }

  override async handle(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    const url = new URL(`${request.protocol}//${request.hostname}:${request.port ?? ''}`);
    const proxy = url.protocol === 'https:' ? proxyFor(url, this.env) : undefined;
    const reply = await (proxy ? this.through(proxy).handle(request, options) : super.handle(request, options));
    this.serverTime = parseTime(reply.response.headers.date);
    return reply;
  }

  override destroy(): void {
    super.destroy();
    this.proxied?.destroy();
  }

  private through(proxy: string): NodeHttpHandler {
    return (this.proxied ??= new NodeHttpHandler({ ...limitsOf(this.env), httpsAgent: agentThrough(proxy) }));
  }
}

function limitsOf(env: Environment): { connectionTimeout: number; socketTimeout: number } {
  return { connectionTimeout: requestTimeoutMs(env), socketTimeout: requestTimeoutMs(env) };
}
