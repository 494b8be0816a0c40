import { clusterNameOf, keepConnecting, type Session } from '../../app/index.ts';
import { SECOND } from '../../common/time.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import { tellFailure } from '../failure.ts';
import type { TargetOptions } from '../options.ts';
import { connectArguments } from '../session.ts';
import { parseAddress, serveMetrics, type MetricsServer } from './server.ts';

const RETRY_MS = 15 * SECOND;

/** As `withSession`, but serves metrics first, and stays up to say that it is blind while it cannot connect. */
export async function withMetrics(
  context: Context,
  options: TargetOptions & { metrics: string; metricsCluster?: string },
  work: (session: Session, metrics: MetricsServer) => Promise<ExitCode>,
): Promise<ExitCode> {
  const { terminal } = context;
  const address = parseAddress(options.metrics);
  const target = connectArguments(context, options);
  const metrics = await serveMetrics(address, options.metricsCluster ?? clusterNameOf(...target));
  let session: Session | undefined;
  try {
    terminal.log(`Serving metrics at ${metrics.url}`);
    session = await keepConnecting(...target, RETRY_MS, (error) => {
      tellFailure(context, error);
      terminal.log(`Trying again in ${RETRY_MS / SECOND} s. Ctrl-C stops.`);
    });
    return session ? await work(session, metrics) : EXIT.failed;
  } finally {
    await Promise.all([session?.close(), metrics.close()]);
  }
}
