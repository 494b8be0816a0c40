import { planRepair } from '../../app/index.ts';
import { planDigest } from '../../engine/sweep/plan-digest.ts';
import { machineLimitFlags, carryOut } from '../carry-out.ts';
import { assertCanWrite } from '../confirm.ts';
import type { Context } from '../context.ts';
import type { ExitCode } from '../exit.ts';
import type { WriteOptions } from '../options.ts';
import { withSession } from '../session.ts';
import { commandFor } from '../suggest.ts';

export default function repair(context: Context, options: WriteOptions, [given = '']: string[]): Promise<ExitCode> {
  assertCanWrite(context, options);
  const name = options.namespace === undefined || given.includes('/') ? given : `${options.namespace}/${given}`;
  return withSession(context, options, async (session) => {
    context.terminal.status.show('Diagnosing');
    const plan = await planRepair(session, name, context.signal);
    const { report } = session.lastScan ?? (await session.scan({ signal: context.signal }));
    return carryOut(context, session, options, {
      plan,
      digest: planDigest(plan),
      basis: report,
      kinds: session.connection.kinds,
      approval: { maxMachines: options.maxMachines },
      isRepair: true,
      isTargeted: true,
      realCommand: commandFor(options, 'repair', name, ...machineLimitFlags(options)),
    });
  });
}
