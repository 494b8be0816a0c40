import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Ec2 } from './aws/ec2.ts';
import { Azure } from './azure/azure.ts';
import { AKS } from './azure/resources.ts';
import type { Cloud, SandboxOptions } from './cloud.ts';
import { ComputeEngine } from './gcp/compute.ts';
import { loopbackCertificate } from './http/certificate.ts';
import { Cluster } from './kubernetes/cluster.ts';
import { kubeconfigText } from './kubernetes/kubeconfig.ts';

/** One line for each cloud. It appears on the sandbox under its key, and its variables in `env`. */
const CLOUDS = {
  azure: (options: SandboxOptions) => Azure.start(options),
  gcp: (options: SandboxOptions) => ComputeEngine.start(options),
  aws: (options: SandboxOptions) => Ec2.start(options),
} satisfies Record<string, (options: SandboxOptions) => Promise<Cloud>>;

const DEFAULT_SEED = 'flotsam';
const LOOPBACK_HOSTS = '127.0.0.1,localhost';

type Clouds = { readonly [Name in keyof typeof CLOUDS]: Awaited<ReturnType<(typeof CLOUDS)[Name]>> };

export interface Sandbox extends Clouds {
  readonly seed: string;
  /** The variables that point Flotsam, or kubectl, at this sandbox. */
  readonly env: Record<string, string>;
  /** A temporary folder that goes with the sandbox. */
  readonly directory: string;
  readonly kubeconfigPath: string;
  /** The kubeconfig's contexts, the current one first. */
  readonly contexts: string[];
  /** The cluster of the current context, `demo-aks`. */
  readonly cluster: Cluster;
  /** By context. */
  readonly clusters: Record<string, Cluster>;
  /** Starts another, empty cluster and adds it to the kubeconfig. */
  addCluster(context: string): Promise<Cluster>;
  close(): Promise<void>;
}

/** Starts an empty cluster and empty clouds on 127.0.0.1. */
export async function startSandbox(options: SandboxOptions = {}): Promise<Sandbox> {
  const { seed = DEFAULT_SEED, tls = true } = options;
  const certificate = tls ? await loopbackCertificate() : undefined;
  const directory = await mkdtemp(join(tmpdir(), 'flotsam-sandbox-'));
  const kubeconfigPath = join(directory, 'kubeconfig');
  const contexts: string[] = [];
  const clusters: Record<string, Cluster> = {};

  async function addCluster(context: string): Promise<Cluster> {
    if (contexts.includes(context)) throw new Error(`The sandbox already has a context "${context}".`);
    contexts.push(context);
    const cluster = await Cluster.start(context, seed, certificate);
    clusters[context] = cluster;
    await writeFile(kubeconfigPath, kubeconfigText(Object.values(clusters)), { mode: 0o600 });
    return cluster;
  }

  const cluster = await addCluster(AKS.clusterName);
  const env = { KUBECONFIG: kubeconfigPath, NO_PROXY: LOOPBACK_HOSTS, no_proxy: LOOPBACK_HOSTS };
  const clouds: Record<string, Cloud> = {};
  for (const [name, start] of Object.entries(CLOUDS)) {
    const cloud = await start({ ...options, seed });
    clouds[name] = cloud;
    Object.assign(env, cloud.env);
  }

  async function close(): Promise<void> {
    await Promise.all([...Object.values(clusters), ...Object.values(clouds)].map((server) => server.close()));
    await rm(directory, { recursive: true, force: true });
  }

  return {
    ...(clouds as Clouds),
    seed,
    env,
    directory,
    kubeconfigPath,
    contexts,
    cluster,
    clusters,
    addCluster,
    close,
  };
}
