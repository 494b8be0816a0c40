import type { PipelinePolicy, PipelineResponse } from '@azure/core-rest-pipeline';

const API_VERSION = /(?<=[?&]api(?:-|%2D)version=)[^&]+/i;
const SUPPORTED = /The supported (?:api-)?versions are '([^']+)'/i;
const STABLE = /^\d{4}-\d\d-\d\d$/;

/**
 * The SDKs ask for their newest api-version, which a national cloud may not serve yet. Its refusal
 * lists those that it does. Only a read is sent again; a write uses what its re-check's reads found.
 */
export function apiVersionFallback(): PipelinePolicy {
  const served = new Map<string, string>();
  return {
    name: 'apiVersionFallback',
    async sendRequest(request, next) {
      const wanted = API_VERSION.exec(request.url)?.[0];
      if (wanted === undefined) return next(request);
      const send = (version: string): Promise<PipelineResponse> =>
        next({ ...request, url: request.url.replace(API_VERSION, version) });

      const response = await send(served.get(wanted) ?? wanted);
      const fallback = request.method === 'GET' ? newestBefore(wanted, response) : undefined;
      if (fallback === undefined) return response;
      served.set(wanted, fallback);
      return send(fallback);
    },
  };
}

function newestBefore(wanted: string, { status, bodyAsText }: PipelineResponse): string | undefined {
  const supported = (status === 400 || status === 404 ? SUPPORTED.exec(bodyAsText ?? '')?.[1] : undefined)?.split(
    /,\s*/,
  );
  if (!supported || supported.includes(wanted)) return undefined;
  return supported
    .filter((version) => STABLE.test(version) && version < wanted)
    .sort()
    .at(-1);
}
