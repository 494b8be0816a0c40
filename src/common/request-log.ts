/** One request to a cluster or a cloud. It has no query, header or body, so it holds no secret. */
export interface LoggedRequest {
  method: string;
  /** The origin and the path. */
  address: string;
  /** For a service that has one path for everything. */
  operation?: string;
  /** The HTTP status, or why no reply came. */
  status: number | string;
  elapsedMs: number;
  /** What the service's own logs and support know it by. */
  requestId?: string;
}

export type RequestListener = (request: LoggedRequest) => void;

export function describeRequest({ method, address, operation, status, elapsedMs, requestId }: LoggedRequest): string {
  const words = [method, address, operation, status, `${elapsedMs} ms`, requestId && `request id ${requestId}`];
  return words.filter(Boolean).join(' ');
}
