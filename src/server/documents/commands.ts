import { MessageType, ShowMessageNotification, type Command, type Connection } from 'vscode-languageserver/node.js';
import * as z from 'zod';
import type { Action, Lens } from '../../app/assistant/assistant.ts';
import { diagnose, findResource } from '../../app/index.ts';
import { explainError, UserError } from '../../common/errors.ts';
import { describeMalformed } from '../../engine/model/parse.ts';
import { planTargeted } from '../../engine/sweep/plan.ts';
import { shellWord } from '../../common/text.ts';
import type { CommandArguments } from '../../protocol/commands.ts';
import { CONNECTION_OPTIONS, flagsOf } from '../../report/commands.ts';
import { plainLines } from '../../report/escape.ts';
import { describeGaps, describeVerdicts } from '../../report/wording.ts';
import { PARAMS } from '../params.ts';
import type { OpenTarget, Sessions } from '../sessions.ts';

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
  sessions: Sessions,
  { command, argument, folders }: Invocation,
): Promise<void> {
  const show = (type: MessageType, message: string): Promise<void> =>
    connection.sendNotification(ShowMessageNotification.type, { type, message: plainLines(message) });
  try {
    await show(MessageType.Info, (await linesOf(sessions, { command, argument, folders })).join('\n'));
  } catch (error) {
    await show(MessageType.Error, explainError(error));
  }
}

async function linesOf(sessions: Sessions, { command, argument, folders }: Invocation): Promise<string[]> {
  if (command === LENS_COMMAND) {
    const action = validate(actionSchema, argument);
    return sessions.run(action.targetId, {}, (signal) => act(sessions.get(action.targetId), action, signal));
  }
  if (command === CONNECT_COMMAND) {
    // Lua has one value for the empty table and the empty list.
    const options = Array.isArray(argument) && argument.length === 0 ? {} : (argument ?? {});
    const earlier = sessions.all();
    const target = await sessions.open({
      options: { folders, ...validate(PARAMS['flotsam/connect'], { options }).options },
    });
    await Promise.all(earlier.map(({ id }) => sessions.close(id)));
    return scan(sessions, target);
  }
  if (command !== SCAN_COMMAND) {
    throw new UserError('input', `There is no command ${command}.`, `The commands are ${SERVER_COMMANDS.join(', ')}.`);
  }
  if (sessions.all().length === 0)
    throw new UserError('input', 'Nothing is connected.', `Run ${CONNECT_COMMAND} first.`);
  return (await Promise.all(sessions.all().map((target) => scan(sessions, target)))).flat();
}

function validate<T>(schema: z.ZodType<T>, argument: unknown): T {
  const parsed = schema.safeParse(argument);
  if (parsed.success) return parsed.data;
  throw new UserError('input', `The argument is wrong: ${describeMalformed(parsed.error)}.`, 'See docs/assistant.md.');
}

/** A diagnosis scans as well, so documents get both verdicts and findings. */
async function scan(sessions: Sessions, target: OpenTarget): Promise<string[]> {
  target.diagnosis = await sessions.run(target.id, {}, (signal) => diagnose(target.session, { signal }));
  const { report } = target.session.lastScan ?? (await target.session.scan());
  sessions.announce(target.id);
  return [
    `${target.label}: ${describeVerdicts(report.summary.verdicts) || 'no resources'}.`,
    ...report.notices,
    ...describeGaps(report.sources).map(({ problem, fix = '' }) => `${problem} ${fix}`),
  ];
}

async function act(target: OpenTarget, action: Action, signal: AbortSignal): Promise<string[]> {
  const { session } = target;
  if (action.type === 'repair') return inTerminal(target, 'repair', action.object.name);
  if (action.type === 'timeline') {
    const { timelines } = await diagnose(session, { subject: action.claim, signal });
    const events = timelines.flatMap((timeline) => timeline.events);
    return [`Timeline of ${action.claim}`, ...events.map(({ at, lane, label }) => `${at} ${lane}: ${label}`)];
  }
  if (action.type === 'delete') return inTerminal(target, 'delete', action.id);

  const { report } = session.lastScan ?? (await session.scan());
  const resource = findResource(report, action.id);
  if (action.type === 'explain') {
    const evidence = resource.evidence.map(({ check, found }) => `${check}: ${found}`);
    return [`${resource.name}: ${resource.verdict}. ${resource.reason}`, ...evidence];
  }
  const approval = { confirmedNames: [resource.name] };
  const { results } = await session.rehearse(planTargeted(report, [resource]), { approval, signal });
  return [...results.map(({ name, outcome, reason }) => `${name}: ${outcome}. ${reason}`), ...report.notices];
}

/** LSP has no modal dialog and no way to have a name typed, so a write is confirmed in a terminal. */
function inTerminal({ session: { options, target } }: OpenTarget, verb: string, subject: string): string[] {
  const flags = flagsOf({ ...options, context: target.cluster?.name }, [...CONNECTION_OPTIONS, 'grace']);
  const words = ['flotsam', verb, subject, ...flags];
  return ['Confirm it in a terminal:', words.map(shellWord).join(' ')];
}
