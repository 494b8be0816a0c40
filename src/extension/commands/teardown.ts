import { plainText } from '../../report/escape.ts';
import type { Connection } from '../connections.ts';
import { askToPick } from '../prompts.ts';
import type { TargetState } from '../targets.ts';
import { connectRetired } from './connecting.ts';
import { answered, isNamed, type CommandContext, type Subject } from './subjects.ts';
import { liveTargetOf, planTeardown, showDryRun } from './sweeping.ts';

/** Shows the dry run, with what else holds the network, and then asks. Backing out leaves that to untick from. */
export async function teardown(context: CommandContext, subject: Subject): Promise<void> {
  const { sweeps } = context;
  const target = await retiredTargetOf(context, subject);
  await sweeps.alone(target.id, async () => {
    await showDryRun(context, target, () => planTeardown(context, target));
    const { prepared, report } = answered(sweeps.of(target.id));
    if (!report || report.stopped || prepared.plan.items.length === 0) return;
    const cleared = report.results.flatMap(({ id, outcome }) => (outcome === 'would-delete' ? id : []));
    if (cleared.length > 0) await sweeps.confirmAndApply(prepared, cleared);
  });
}

/** From the palette: the one retired cluster that is connected, one of several, or one that the user now names. */
async function retiredTargetOf(context: CommandContext, subject: Subject): Promise<TargetState> {
  if (isNamed(subject)) return liveTargetOf(context, subject);
  const retired = (): Connection[] =>
    context.connections.wanted().filter(({ chosen }) => chosen.retiredCluster !== undefined && !chosen.from);
  if (retired().length === 0) await connectRetired(context);
  const items = retired().map(({ id, title, chosen }) => ({
    id,
    label: plainText(title),
    description: plainText(chosen.region ?? chosen.project ?? ''),
  }));
  const placeHolder = 'Which retired cluster?';
  const { id } = answered(items.length > 1 ? await askToPick(items, { placeHolder }) : items[0]);
  return liveTargetOf(context, { connectionId: id });
}
