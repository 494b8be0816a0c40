import { findResource } from '../../app/index.ts';
import { planTargeted } from '../../engine/plan.ts';
import { carryOut } from '../carry-out.ts';
import { assertCanWrite } from '../confirm.ts';
import type { ExitCode } from '../exit.ts';
import type { WriteOptions } from '../options.ts';
import type { Context } from '../run.ts';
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
    const { confirm: confirmedNames, maxMachines, snapshotFirst: backUpFirst } = options;
    return carryOut(context, session, options, {
      plan: planTargeted(whole, picked),
      basis: chosen,
      kinds: session.connection.kinds,
      approval: { confirmedNames, maxMachines, backUpFirst },
      isTargeted: true,
      realCommand: narrowedCommandFor(options, 'delete', ...names, ...(backUpFirst ? ['--snapshot-first'] : [])),
    });
  });
}
