import type { ProtectionReport } from '../../report/documents.ts';
import type { Context } from '../context.ts';
import type { TargetOptions } from '../options.ts';
import { printReport } from '../output.ts';

const DEMO_WARNING = 'With --demo this edits a scratch policy, which is gone when the command ends.';

export function printProtection(context: Context, options: TargetOptions, report: ProtectionReport): void {
  printReport(context, options, { type: 'protection', data: report }, (page) => {
    for (const { outcome, kind, id, name, reason } of report.results) {
      const tone = outcome === 'still-protected' ? 'yellow' : 'bold';
      page.text(`${kind ? `${kind} ${name}` : (id ?? name)}. ${reason}`, { label: { text: `${outcome}:`, tone } });
    }
    page.gap();
    page.suggestion('Your policy', report.policy);
  });
  if (options.demo) context.terminal.tell((page) => page.warning(DEMO_WARNING));
}
