import { findResource } from '../../app/index.ts';
import { UserError } from '../../common/errors.ts';
import type { KindInfo } from '../../engine/model/kind.ts';
import { planDigest } from '../../engine/sweep/plan-digest.ts';
import { planTargeted, type Plan } from '../../engine/sweep/plan.ts';
import { machineLimitFlags, carryOut } from '../carry-out.ts';
import { assertCanWrite } from '../confirm.ts';
import type { Context } from '../context.ts';
import type { ExitCode } from '../exit.ts';
import type { WriteOptions } from '../options.ts';
import { scanTarget, withSession } from '../session.ts';
import { narrowedCommandFor } from '../suggest.ts';

interface DeleteOptions extends WriteOptions {
  confirm?: string[];
  snapshotFirst?: boolean;
  wait?: boolean;
}

export default function deleteNamed(context: Context, options: DeleteOptions, names: string[]): Promise<ExitCode> {
  assertCanWrite(context, options);
  return withSession(context, options, async (session) => {
    const { whole, chosen } = await scanTarget(context, session, options);
    const picked = names.map((name) => findResource(chosen, name));
    const { confirm: confirmedNames, maxMachines, snapshotFirst: snapshotFirst } = options;
    const plan = planTargeted(whole, picked);
    const { kinds } = session.connection;
    if (snapshotFirst) assertCanBackUp(plan, kinds);
    return carryOut(context, session, options, {
      plan,
      digest: planDigest(plan),
      basis: chosen,
      kinds,
      approval: { confirmedNames, maxMachines, snapshotFirst },
      isTargeted: true,
      realCommand: narrowedCommandFor(
        options,
        'delete',
        ...names,
        ...(snapshotFirst ? ['--snapshot-first'] : []),
        ...machineLimitFlags(options),
      ),
    });
  });
}

/** Somebody who asked for a snapshot must never get a delete without one. */
function assertCanBackUp({ items }: Plan, kinds: readonly KindInfo[]): void {
  const item = items.find(({ kind }) => !kinds.some(({ name, canSnapshot }) => name === kind && canSnapshot));
  if (!item) return;
  throw new UserError(
    'input',
    `Flotsam cannot snapshot ${item.kind} ${item.name}, so nothing was deleted.`,
    'Copy any data of it yourself, then delete it without --snapshot-first.',
  );
}
