import { Readable } from 'node:stream';
import { NodeHttpHandler } from '@smithy/node-http-handler';
import type { Environment } from '../../../common/environment.ts';
import type { RequestListener } from '../../../common/request-log.ts';
import { parseTime } from '../../../common/time.ts';
import { requestTimeoutMs } from '../../../net/http.ts';
import { logRequests, type WireFormat } from '../../../net/log-requests.ts';
import { agentThrough } from '../../../net/proxy-agent.ts';
import { proxyFor } from '../../../net/proxy.ts';
import { readBody, SilenceLimit } from '../../../net/silence.ts';

type Handle = NodeHttpHandler['handle'];

/** The service in a signature's scope. Both of ELB's APIs have the same. */
const SIGNED_FOR = /\/([\w-]+)\/aws4_request/;

const WIRE_FORMAT: WireFormat<Parameters<Handle>[0], Awaited<ReturnType<Handle>>> = {
  request: (request) => ({
    method: request.method,
    url: urlOf(request),
    operation: operationOf(new URLSearchParams(typeof request.body === 'string' ? request.body : '')),
  }),
  response: ({ response }) => ({ status: response.statusCode, requestId: response.headers['x-amzn-requestid'] }),
};

/** A permission is tested by its own action, which must not read as the real thing. */
function operationOf(form: URLSearchParams): string | undefined {
  const action = form.get('Action');
  if (action === null) return undefined;
  return form.get('DryRun') === 'true' ? `${action} (DryRun)` : action;
}

/** Carries every request to AWS, sign-ins included. The SDK itself knows nothing of proxies. */
export class AwsTransport extends NodeHttpHandler {
  /** AWS's clock at its last reply. */
  serverTime: number | undefined;
  private proxied: NodeHttpHandler | undefined;
  /** By origin and service: one address may front several services, and reach only some. */
  private readonly silences = new Map<string, SilenceLimit>();
  private readonly send: Handle;

  constructor(
    private readonly env: Environment,
    onRequest?: RequestListener,
  ) {
    super();
    this.send = logRequests((request, options) => this.route(request, options), WIRE_FORMAT, onRequest);
  }

  override handle(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    return this.silenceOf(request).within(
      async (abortSignal, heard) => {
        const { response } = await this.send(request, { ...options, abortSignal });
        this.serverTime = parseTime(response.headers.date);
        response.body = Readable.from(await readBody(response.body as Readable, heard));
        return { response };
      },
      options?.abortSignal as AbortSignal | undefined,
    );
  }

  resume(): void {
    for (const silence of this.silences.values()) silence.resume();
  }

  override destroy(): void {
    super.destroy();
    this.proxied?.destroy();
  }

  private silenceOf(request: Parameters<Handle>[0]): SilenceLimit {
    const key = `${urlOf(request).origin} ${SIGNED_FOR.exec(request.headers.authorization ?? '')?.[1] ?? ''}`;
    const silence = this.silences.get(key) ?? new SilenceLimit(requestTimeoutMs(this.env));
    this.silences.set(key, silence);
    return silence;
  }

  private route(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    const url = urlOf(request);
    const proxy = url.protocol === 'https:' ? proxyFor(url, this.env) : undefined;
    return proxy ? this.through(proxy).handle(request, options) : super.handle(request, options);
  }

  private through(proxy: string): NodeHttpHandler {
    return (this.proxied ??= new NodeHttpHandler({ httpsAgent: agentThrough(proxy) }));
  }
}

function urlOf({ protocol, hostname, port, path }: Parameters<Handle>[0]): URL {
  return new URL(`${protocol}//${hostname}:${port ?? ''}${path}`);
}
