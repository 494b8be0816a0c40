import { MessageType, ShowMessageNotification, type Command, type Connection } from 'vscode-languageserver/node.js';
import * as z from 'zod';
import {
  findResource,
  type ConnectedTarget,
  type Lens,
  type LensAction,
  type TargetRegistry,
} from '../../app/index.ts';
import { explainError, UserError } from '../../common/errors.ts';
import { describeMalformed } from '../../common/malformed.ts';
import type { CommandArguments } from '../../protocol/commands.ts';
import { plainLines } from '../../report/escape.ts';
import { warningsOf } from '../../report/export/sheet.ts';
import { commandFor, terminalWriter } from '../../report/next-steps.ts';
import { describeVerdicts } from '../../report/wording.ts';
import { PARAMS } from '../params.ts';

// The extension has commands of its own. These give any other editor the same, in the messages that LSP has.
export const CONNECT_COMMAND = 'flotsam.server.connect';
const SCAN_COMMAND = 'flotsam.server.scan';
const LENS_COMMAND = 'flotsam.server.lens';
export const SERVER_COMMANDS = [CONNECT_COMMAND, SCAN_COMMAND, LENS_COMMAND];

const targetId = z.string();
const actionSchema = z.discriminatedUnion('type', [
  z.object({ targetId, type: z.enum(['explain', 'dryRun', 'delete']), id: z.string() }),
  z.object({ targetId, type: z.literal('timeline'), claim: z.string() }),
  z.object({ targetId, type: z.literal('repair'), object: z.object({ kind: z.string(), name: z.string() }) }),
]);

interface Invocation {
  command: string;
  argument: unknown;
  /** The workspace's, whose policies apply. */
  folders: string[];
}

export function lensCommand({ title, action }: Lens, isExtension: boolean): Command {
  // An empty command is shown as plain text.
  if (!action) return { title, command: '' };
  if (!isExtension) return { title, command: LENS_COMMAND, arguments: [action] };
  const run = <C extends keyof CommandArguments>(command: C, argument: CommandArguments[C]): Command => ({
    title,
    command,
    arguments: [argument],
  });
  const of = { targetId: action.targetId };
  if (action.type === 'timeline') return run('flotsam.showTimeline', { ...of, claim: action.claim });
  if (action.type === 'repair') return run('flotsam.repair', { ...of, object: action.object });
  return run(`flotsam.${action.type}`, { ...of, ids: [action.id] });
}

/** Runs a command, and shows what came of it. None of them changes a cluster or a cloud. */
export async function runCommand(
  connection: Connection,
  registry: TargetRegistry,
  { command, argument, folders }: Invocation,
): Promise<void> {
  const show = (type: MessageType, message: string): Promise<void> =>
    connection.sendNotification(ShowMessageNotification.type, { type, message: plainLines(message) });
  try {
    await show(MessageType.Info, (await linesOf(registry, { command, argument, folders })).join('\n'));
  } catch (error) {
    await show(MessageType.Error, explainError(error));
  }
}

async function linesOf(registry: TargetRegistry, { command, argument, folders }: Invocation): Promise<string[]> {
  if (command === LENS_COMMAND) {
    const action = validate(actionSchema, argument);
    return registry.run(action.targetId, {}, (target, signal) => act(target, action, signal));
  }
  if (command === CONNECT_COMMAND) {
    // Lua has one value for the empty table and the empty list.
    const options = Array.isArray(argument) && argument.length === 0 ? {} : (argument ?? {});
    const earlier = registry.all();
    const target = await registry.open({
      options: { folders, ...validate(PARAMS['flotsam/connect'], { options }).options },
    });
    await Promise.all(earlier.map(({ id }) => registry.close(id)));
    return scan(registry, target);
  }
  if (command !== SCAN_COMMAND) {
    throw new UserError('input', `There is no command ${command}.`, `The commands are ${SERVER_COMMANDS.join(', ')}.`);
  }
  if (registry.all().length === 0)
    throw new UserError('input', 'Nothing is connected.', `Run ${CONNECT_COMMAND} first.`);
  return (await Promise.all(registry.all().map((target) => scan(registry, target)))).flat();
}

function validate<T>(schema: z.ZodType<T>, argument: unknown): T {
  const parsed = schema.safeParse(argument);
  if (parsed.success) return parsed.data;
  throw new UserError('input', `The argument is wrong: ${describeMalformed(parsed.error)}.`, 'See docs/assistant.md.');
}

/** A diagnosis scans as well, so documents get both verdicts and findings. */
async function scan(registry: TargetRegistry, target: ConnectedTarget): Promise<string[]> {
  const { report } = (await registry.run(target.id, {}, (_, signal) => target.diagnose({ signal }))).scanned;
  return [
    `${target.label}: ${describeVerdicts(report.summary.verdicts)}.`,
    ...warningsOf(report, terminalWriter(target.aim)),
  ];
}

async function act(target: ConnectedTarget, action: LensAction, signal: AbortSignal): Promise<string[]> {
  const { session } = target;
  if (action.type === 'repair') return inTerminal(target, 'repair', action.object.name);
  if (action.type === 'timeline') {
    const { timelines } = (await session.diagnose({ subject: action.claim, signal })).diagnosis;
    const events = timelines.flatMap((timeline) => timeline.events);
    return [`Timeline of ${action.claim}`, ...events.map(({ at, lane, label }) => `${at} ${lane}: ${label}`)];
  }
  if (action.type === 'delete') return inTerminal(target, 'delete', action.id);

  const { report } = target.requireScan();
  const resource = findResource(report, action.id);
  if (action.type === 'explain') {
    const evidence = resource.evidence.map(({ check, found }) => `${check}: ${found}`);
    return [`${resource.name}: ${resource.verdict}. ${resource.reason}`, ...evidence];
  }
  const proposal = await session.plan({ type: 'delete', scanned: target.requireScan(), ids: [resource.id] }, signal);
  const { results } = await target.dryRun(proposal, { signal });
  return [
    ...results.map(({ name, outcome, reason }) => `${name}: ${outcome}. ${reason}`),
    ...report.notices.map(terminalWriter(target.aim)),
  ];
}

/** LSP has no modal dialog and no way to have a name typed, so a write is confirmed in a terminal. */
function inTerminal({ aim }: ConnectedTarget, verb: string, subject: string): string[] {
  return ['Confirm it in a terminal:', commandFor(aim, verb, subject)];
}
