import {
  createEmptyPipeline,
  decompressResponsePolicy,
  proxyPolicy,
  setClientRequestIdPolicy,
  userAgentPolicy,
  type Pipeline,
} from '@azure/core-rest-pipeline';
import { isLoopback } from '../../net/http.ts';
import { apiVersionFallback } from './api-versions.ts';

/**
 * The SDKs' pipeline without its retries, redirects and sign-in, each of which can send a write
 * again with no re-check before it. No request leaves it for another origin.
 */
export function pipelineTo(endpoint: URL, timeoutMs: number): Pipeline {
  const pipeline = createEmptyPipeline();
  pipeline.addPolicy({
    name: 'sameOrigin',
    sendRequest(request, next) {
      if (!isOn(endpoint, request.url)) throw new Error('the address is on another origin');
      request.timeout = timeoutMs;
      request.allowInsecureConnection = isLoopback(endpoint);
      return next(request);
    },
  });
  pipeline.addPolicy(apiVersionFallback());
  if (!isLoopback(endpoint)) pipeline.addPolicy(proxyPolicy());
  pipeline.addPolicy(decompressResponsePolicy());
  pipeline.addPolicy(userAgentPolicy({ userAgentPrefix: 'flotsam' }));
  pipeline.addPolicy(setClientRequestIdPolicy());
  return pipeline;
}

export function isOn(endpoint: URL, url: string): boolean {
  return URL.canParse(url) && new URL(url).origin === endpoint.origin;
}
