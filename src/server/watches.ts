import type { Connection } from 'vscode-languageserver/node.js';
import type { TargetRegistry } from '../app/index.ts';
import { serve } from './calls.ts';

/** The requests that start, follow and stop a watch. */
export function serveWatches(connection: Connection, registry: TargetRegistry): void {
  serve(connection, 'flotsam/watch', async ({ targetId, wide, isResumed }) => {
    await registry.watch(targetId, { wide, isResumed });
    return null;
  });

  serve(
    connection,
    'flotsam/watchChange',
    async ({ targetId }, { signal }) => (await registry.find(targetId)?.feed?.next(signal)) ?? null,
  );

  serve(connection, 'flotsam/refreshWatch', ({ targetId, background }, call) =>
    registry.run(targetId, { ...call, background }, (target, signal) => target.refreshWatch(signal)),
  );

  serve(connection, 'flotsam/stopWatching', async ({ targetId }) => {
    await registry.find(targetId)?.feed?.stop();
    return null;
  });

  serve(connection, 'flotsam/playIncident', ({ targetId }, call) =>
    registry.run(targetId, call, async ({ session }, signal) => {
      await session.playIncident(signal);
      return null;
    }),
  );
}
