import type { Connection } from 'vscode-languageserver/node.js';
import { allKindsAndRepairs, exploreRaces, readHistory, readHistoryOf, type TargetRegistry } from '../app/index.ts';
import { formatNumber } from '../common/text.ts';
import type { ScanProgress } from '../engine/scan/scan.ts';
import { serve, type Call } from './calls.ts';

const BYTES_PER_MEGABYTE = 1e6;

/** The requests that change nothing in any cluster or cloud. */
export function serveTargets(connection: Connection, registry: TargetRegistry): void {
  serve(connection, 'flotsam/contexts', (choice) => registry.contexts(choice));

  serve(connection, 'flotsam/connect', async (params, { signal }) => (await registry.open(params, signal)).info);

  serve(connection, 'flotsam/disconnect', async ({ targetId }) => {
    await registry.close(targetId);
    return null;
  });

  serve(connection, 'flotsam/scan', ({ targetId, wide, background }, call) =>
    registry.run(targetId, { ...call, background }, (target, signal) =>
      target.scan({ wide, signal, onProgress: progressOf(call) }),
    ),
  );

  serve(connection, 'flotsam/livePrices', async ({ targetId }) => (await registry.get(targetId).reprice()) ?? null);

  serve(connection, 'flotsam/subnets', ({ targetId }, call) =>
    registry.run(targetId, { ...call, background: true }, (target, signal) =>
      target.session.subnets(target.requireScan(), signal),
    ),
  );

  serve(connection, 'flotsam/diagnose', ({ targetId, ...params }, call) =>
    registry.run(targetId, call, async (target, signal) => {
      // In an editor, files are added to a diagnosis that is already on the screen.
      const options = { ...params, alsoPodLogs: true, signal, onProgress: progressOf(call) };
      return (await target.diagnose(options)).diagnosis;
    }),
  );

  serve(connection, 'flotsam/doctor', ({ targetId }, call) =>
    registry.run(targetId, call, ({ session }, signal) => session.doctor(signal)),
  );

  serve(connection, 'flotsam/doctorUnconnected', (params, { signal }) => registry.doctor(params, signal));

  serve(connection, 'flotsam/fetch', ({ targetId, ...object }, call) =>
    registry.run(targetId, call, ({ session }, signal) => session.fetch(object, signal)),
  );

  serve(connection, 'flotsam/saveSnapshot', ({ targetId, path, wide }, call) =>
    registry.run(targetId, call, async ({ session }, signal) => {
      const { complete } = await session.saveSnapshot(path, { wide, signal, onProgress: progressOf(call) });
      return { complete };
    }),
  );

  serve(connection, 'flotsam/races', ({ switches }) => exploreRaces(switches));

  serve(connection, 'flotsam/history', async ({ of, limit }) => {
    const history = await (of ? readHistoryOf(registry.env, of, limit) : readHistory(registry.env, { limit }));
    return { ...history, kinds: allKindsAndRepairs() };
  });
}

function progressOf(call: Call): (progress: ScanProgress) => void {
  return (progress) => call.progress(describeProgress(progress));
}

function describeProgress({ source, done, total, unit }: ScanProgress & { unit?: string }): string {
  if (unit === 'bytes') return `Reading ${source} (${formatNumber(Math.round(done / BYTES_PER_MEGABYTE))} MB)`;
  return `Reading ${source} (${done + 1} of ${total})`;
}
