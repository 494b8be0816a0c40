import { findResource, type Proposal } from '../../app/index.ts';
import { UserError } from '../../common/errors.ts';
import type { Confirmation } from '../../engine/sweep/approval.ts';
import { carryOut, machineLimitFlags } from '../carry-out.ts';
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
    const scanned = await scanTarget(context, session, options, { withParts: true });
    const ids = names.map((name) => findResource(scanned.report, name, options.kind).id);
    const proposal = await session.plan({ type: 'delete', scanned, ids });
    const { confirm: confirmedNames, maxMachines, snapshotFirst } = options;
    const approval = { confirmedNames, maxMachines, snapshotFirst };
    if (snapshotFirst) assertCanSnapshot(proposal, await session.confirmation(proposal, approval, context.signal));

    return carryOut(context, session, options, {
      proposal,
      approval,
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

/** The flag was typed before the plan was seen, so one that would keep a resource, or do nothing, is bad usage. */
function assertCanSnapshot({ plan }: Proposal, { canSnapshot, cannotSnapshot }: Confirmation): void {
  const [item] = canSnapshot.length > 0 ? cannotSnapshot : plan.items;
  if (!item) return;
  throw new UserError(
    'input',
    `Flotsam cannot snapshot ${item.kind} ${item.name}, so nothing was deleted.`,
    'Copy any data of it yourself, then delete it without --snapshot-first.',
  );
}
