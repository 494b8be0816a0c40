import * as z from 'zod';

const text = z.string();
const texts = z.array(text);

/** The user's own choice of scope. It says where to look, and never proves ownership. */
export const scopeOptions = z
  .object({
    subscription: text,
    resourceGroup: text,
    tenant: text,
    azureCloud: text,
    project: text,
    region: text,
    retiredCluster: text,
  })
  .partial();

/** What to connect to and how to judge it. Strict, because a misspelt option would otherwise connect to something else. */
export const connectOptions = z
  .strictObject({
    ...scopeOptions.shape,
    kubeconfig: text,
    context: text,
    /** Read these files or folders instead of connecting. */
    from: texts,
    /** Use the sandbox. `context` chooses among its clusters. */
    demo: z.boolean(),
    /** A policy that must exist. The user's own, and those in and above `folders`, apply beside it. */
    policy: text,
    /** The working directory, or the workspace's folders. */
    folders: texts,
    /** A duration such as `10m`. */
    grace: text,
    /** Only these kinds are read and judged. */
    kinds: texts,
    /** Counts as asking for the kinds that came with an upgrade. */
    allKinds: z.boolean(),
    livePrices: z.boolean(),
  })
  .partial();

export type ScopeOptions = z.output<typeof scopeOptions>;
export type ConnectOptions = z.output<typeof connectOptions>;

/** What decides which policies apply beside the user's own. */
export type PolicyPlaces = Pick<ConnectOptions, 'policy' | 'folders'>;

export interface TokenRequest {
  side: string;
  environment?: string;
  tenant?: string;
  /** A `WWW-Authenticate` header to answer, such as a demand for MFA. */
  challenge?: string;
}

/** The sandbox behind a demo. */
export interface DemoInfo {
  contexts: readonly string[];
  /** What reaches each cluster that was deleted there. */
  retired: readonly Pick<ConnectOptions, 'retiredCluster' | 'region' | 'project'>[];
  /** The environment that reaches it. */
  env: Record<string, string>;
}

export interface ContextInfo {
  name: string;
  server?: string;
  isCurrent: boolean;
}
