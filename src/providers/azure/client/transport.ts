import {
  createEmptyPipeline,
  decompressResponsePolicy,
  setClientRequestIdPolicy,
  userAgentPolicy,
  type Pipeline,
} from '@azure/core-rest-pipeline';
import type { Environment } from '../../cloud.ts';
import { isLoopback, requestTimeoutMs } from '../../../net/http.ts';
import { agentThrough } from '../../../net/proxy-agent.ts';
import { proxyFor } from '../../../net/proxy.ts';
import { apiVersionFallback } from './api-versions.ts';

/**
 * The SDKs' pipeline without its retries, redirects and sign-in, each of which can send a write
 * again with no re-check before it. No request leaves it for another origin.
 */
export function pipelineTo(endpoint: URL, env: Environment): Pipeline {
  const proxy = proxyFor(endpoint, env);
  const agent = proxy === undefined ? undefined : agentThrough(proxy);
  const pipeline = createEmptyPipeline();
  pipeline.addPolicy({
    name: 'sameOrigin',
    sendRequest(request, next) {
      if (!isOn(endpoint, request.url)) throw new Error('the address is on another origin');
      request.agent = agent;
      request.timeout = requestTimeoutMs(env);
      request.allowInsecureConnection = isLoopback(endpoint);
      return next(request);
    },
  });
  pipeline.addPolicy(apiVersionFallback());
  pipeline.addPolicy(decompressResponsePolicy());
  pipeline.addPolicy(userAgentPolicy({ userAgentPrefix: 'flotsam' }));
  pipeline.addPolicy(setClientRequestIdPolicy());
  return pipeline;
}

export function isOn(endpoint: URL, url: string): boolean {
  return URL.canParse(url) && new URL(url).origin === endpoint.origin;
}
