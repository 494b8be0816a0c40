import type { PlanResults } from '../report/documents.ts';
import { jsonText } from '../report/escape.ts';
import { describeRound, roundOf } from '../report/round.ts';
import type { Context } from './context.ts';
import type { OutputOptions } from './options.ts';

/** The last line of a round of `sweep --every`. In JSON it is the only one, and holds `document`. */
export function printRound(
  { terminal }: Context,
  { output }: OutputOptions,
  { id, document, report }: { id: string; document: object; report?: PlanResults },
): void {
  const round = roundOf(id, Date.now(), report);
  if (output === 'json') terminal.write(`${jsonText({ version: 1, ...round, ...document })}\n`);
  else if (output === 'table') terminal.write(`${describeRound(round, report)}\n`);
  else terminal.log(describeRound(round, report));
}
