import { dirname, resolve } from 'node:path';
import { folderPolicyPaths, userPolicyPath, withEitherExtension } from '../../files/locations.ts';
import { PolicyStore } from '../../files/policy-store.ts';
import { UserError } from '../../common/errors.ts';
import { allKinds } from '../catalog.ts';
import type { Connection, ConnectOptions, Host } from './connection.ts';
import type { RunningSandbox } from './demo.ts';
import { assertValidOptions } from './options.ts';
import { Session } from '../scan/scanner.ts';

/** Opens a target. Bad options and a broken policy are reported before anything is contacted. */
export async function connect(options: ConnectOptions, host: Host): Promise<Session> {
  assertValidOptions(options);
  await policiesFor(options, host).load();

  const connection = await open(options, host);
  const session = new Session(connection, options, host, policiesFor(options, host, connection.demo?.policyPath));
  const missing = options.kinds?.filter((name) => !session.kinds.some((kind) => kind.name === name)) ?? [];
  if (missing.length === 0 || session.kinds.length > 0) return session;
  await session.close();
  const fix = `Its kinds are ${session.connection.kinds.map((kind) => kind.name).join(', ')}.`;
  throw new UserError('input', `This target cannot have ${missing.join(' or ')}.`, fix);
}

/** Each way in is loaded only when it is taken. */
async function open(options: ConnectOptions, host: Host): Promise<Connection> {
  if (options.from?.length) return (await import('../offline/connect.ts')).connectFiles(options, host);
  if (options.demo) return (await import('./demo.ts')).connectDemo(options, host);
  return (await import('./live.ts')).connectLive(options, host);
}

/** The user's own policy applies in the demo too, but Protect there writes to `scratch`. */
export function policiesFor({ policy, folders = [] }: ConnectOptions, { env }: Host, scratch?: string): PolicyStore {
  const user = userPolicyPath(env);
  const paths = {
    user: scratch ?? user,
    named: policy === undefined ? [] : [resolve(policy)],
    optional: [...withEitherExtension(user), ...folders.flatMap(folderPolicyPaths)],
    watched: [dirname(user), ...folders],
  };
  return new PolicyStore(
    paths,
    allKinds().map((kind) => kind.name),
  );
}

export async function startSandbox(): Promise<RunningSandbox> {
  return (await import('./demo.ts')).serveSandbox();
}
