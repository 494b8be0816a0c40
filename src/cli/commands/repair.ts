import { commandFor } from '../../report/next-steps.ts';
import { carryOut, machineLimitFlags } from '../carry-out.ts';
import { assertCanWrite } from '../confirm.ts';
import type { Context } from '../context.ts';
import type { ExitCode } from '../exit.ts';
import type { WriteOptions } from '../options.ts';
import { withSession } from '../session.ts';

export default function repair(context: Context, options: WriteOptions, [given = '']: string[]): Promise<ExitCode> {
  assertCanWrite(context, options);
  const name = options.namespace === undefined || given.includes('/') ? given : `${options.namespace}/${given}`;
  return withSession(context, options, async (session) => {
    context.terminal.status.show('Diagnosing');
    return carryOut(context, session, options, {
      proposal: await session.plan({ type: 'repair', name }, context.signal),
      approval: { maxMachines: options.maxMachines },
      realCommand: commandFor(options, 'repair', name, ...machineLimitFlags(options)),
    });
  });
}
