import { UserError } from '../../common/errors.ts';
import { titleOf } from '../../report/wording.ts';
import { withProgress } from '../progress.ts';
import { hasIncident, isWatched } from '../watch-state.ts';
import { showExplorer } from './connecting.ts';
import { answered, isNamed, targetOf, type CommandContext, type Subject } from './subjects.ts';

export async function watch(context: CommandContext, subject: Subject): Promise<void> {
  await context.targets.watches.start((await targetOf(context, subject)).id);
}

/** From the palette, the only watch needs no choosing. */
export async function stopWatching(context: CommandContext, subject: Subject): Promise<void> {
  const [only, another] = context.targets.all().filter((target) => target.watch);
  const target = only && !another && !isNamed(subject) ? only : await targetOf(context, subject);
  if (!target.watch) throw new UserError('input', `${titleOf(target)} is not being watched.`, 'Watch starts that.');
  await context.targets.watches.stop(target.id);
  // The watch's last list of the cloud can be minutes old, and a stream may have stalled unnoticed.
  if (isWatched(target)) await context.targets.scanSoon(target.id);
}

/** Opens the demo and watches it first, where that is still to do. */
export async function playIncident(context: CommandContext, subject: Subject): Promise<void> {
  const { targets, server, connector } = context;
  const findDemo = (): string | undefined => targets.all().find(hasIncident)?.id;
  await showExplorer();
  if (!isNamed(subject) && findDemo() === undefined) await connector.connect({ demo: true });
  const target = await targetOf(context, isNamed(subject) ? subject : { targetId: answered(findDemo()) });
  const targetId = target.id;
  await targets.watches.start(targetId);
  await withProgress(`Playing an incident in ${titleOf(target)}`, (options) =>
    server.request('flotsam/playIncident', { targetId }, options),
  );
}
