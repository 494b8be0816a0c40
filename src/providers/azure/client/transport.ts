import {
  createEmptyPipeline,
  decompressResponsePolicy,
  setClientRequestIdPolicy,
  userAgentPolicy,
  type Pipeline,
  type PipelineRequest,
  type PipelineResponse,
  type SendRequest,
} from '@azure/core-rest-pipeline';
import type { Environment } from '../../../common/environment.ts';
import type { RequestListener } from '../../../common/request-log.ts';
import { isLoopback, requestTimeoutMs } from '../../../net/http.ts';
import { logRequests, type WireFormat } from '../../../net/log-requests.ts';
import { agentThrough } from '../../../net/proxy-agent.ts';
import { proxyFor } from '../../../net/proxy.ts';
import { SilenceLimit } from '../../../net/silence.ts';
import { apiVersionFallback } from './api-versions.ts';

const WIRE_FORMAT: WireFormat<PipelineRequest, PipelineResponse> = {
  request: ({ method, url }) => ({ method, url }),
  response: ({ status, headers }) => ({ status, requestId: headers.get('x-ms-request-id') }),
};

/**
 * The SDKs' pipeline without its retries, redirects and sign-in, each of which can send a write
 * again with no re-check before it. No request leaves it for another origin.
 */
export function pipelineTo(
  endpoint: URL,
  env: Environment,
  onRequest?: RequestListener,
  silence = new SilenceLimit(requestTimeoutMs(env)),
): Pipeline {
  const proxy = proxyFor(endpoint, env);
  const agent = proxy === undefined ? undefined : agentThrough(proxy);
  const pipeline = createEmptyPipeline();
  pipeline.addPolicy({
    name: 'sameOrigin',
    sendRequest(request, next) {
      if (!isOn(endpoint, request.url)) throw new Error('the address is on another origin');
      request.agent = agent;
      request.allowInsecureConnection = isLoopback(endpoint);
      const send = (abortSignal: AbortSignal, heard: () => void): Promise<PipelineResponse> =>
        next(Object.assign(request, { abortSignal, onDownloadProgress: heard }));
      return silence.within(send, request.abortSignal as AbortSignal | undefined);
    },
  });
  pipeline.addPolicy(apiVersionFallback());
  pipeline.addPolicy(decompressResponsePolicy());
  pipeline.addPolicy(userAgentPolicy({ userAgentPrefix: 'flotsam' }));
  pipeline.addPolicy(setClientRequestIdPolicy());
  pipeline.addPolicy({
    name: 'log',
    sendRequest: logRequests((request, next: SendRequest) => next(request), WIRE_FORMAT, onRequest),
  });
  return pipeline;
}

export function isOn(endpoint: URL, url: string): boolean {
  return URL.canParse(url) && new URL(url).origin === endpoint.origin;
}
