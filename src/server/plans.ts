import type { Connection } from 'vscode-languageserver/node.js';
import type { TargetRegistry } from '../app/index.ts';
import { serve } from './calls.ts';

/** The requests that make plans and carry them out. */
export function servePlans(connection: Connection, registry: TargetRegistry): void {
  serve(connection, 'flotsam/plan', ({ targetId, of }, call) =>
    registry.run(targetId, call, (target, signal) => target.plan(of, signal)),
  );

  serve(connection, 'flotsam/savePlan', async ({ targetId, path, ...plan }) => {
    const target = registry.get(targetId);
    const { digest } = await target.session.savePlan(target.proposal(plan), path);
    return { digest };
  });

  serve(connection, 'flotsam/confirmation', ({ targetId, ...plan }, call) =>
    registry.run(targetId, call, async (target, signal) => {
      const proposal = target.proposal(plan);
      const { review, machines, canSnapshot, cannotSnapshot, snapshotCosts } = await target.session.confirmation(
        proposal,
        { confirmedCluster: proposal.teardown?.cluster },
        signal,
      );
      return { review, machines, canSnapshot, cannotSnapshot, snapshotCosts };
    }),
  );

  serve(connection, 'flotsam/dryRun', ({ targetId, ...plan }, call) =>
    registry.run(targetId, call, (target, signal) =>
      target.dryRun(target.proposal(plan), { signal, onEvent: call.onEvent }),
    ),
  );

  serve(connection, 'flotsam/apply', ({ targetId, approval, wait, ...plan }, call) =>
    registry.run(targetId, call, (target, signal) =>
      target.session.apply(target.proposal(plan), { approval, wait, signal, onEvent: call.onEvent }),
    ),
  );
}
