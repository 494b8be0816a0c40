import { dirname, resolve } from 'node:path';
import { UserError } from '../../common/errors.ts';
import { folderPolicyPaths, userPolicyPath, withEitherExtension } from '../../files/locations.ts';
import { PolicyStore } from '../../files/policy-store.ts';
import type { ConnectOptions } from '../../common/connect-options.ts';
import { allKinds } from '../catalog.ts';
import { Scanner } from '../scan/scanner.ts';
import type { Connection, Host } from './connection.ts';
import type { RunningSandbox } from './demo.ts';
import { assertValidOptions } from './options.ts';

export async function openScanner(options: ConnectOptions, host: Host): Promise<Scanner> {
  await assertUsable(options, host);

  const connection = await open(options, host);
  const scanner = new Scanner(connection, options, host, policiesFor(options, host, connection.demo?.policyPath));
  const missing = options.kinds?.filter((name) => !scanner.kinds.some((kind) => kind.name === name)) ?? [];
  if (missing.length === 0 || scanner.kinds.length > 0) return scanner;
  await scanner.close();
  const fix = `Its kinds are ${scanner.connection.kinds.map((kind) => kind.name).join(', ')}.`;
  throw new UserError('input', `This target cannot have ${missing.join(' or ')}.`, fix);
}

/** Throws what would stop any connection: bad options, or a broken policy. */
export async function assertUsable(options: ConnectOptions, host: Host): Promise<void> {
  assertValidOptions(options);
  await policiesFor(options, host).load();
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

export async function startSandbox(options: { incident?: boolean } = {}): Promise<RunningSandbox> {
  return (await import('./demo.ts')).serveSandbox(options);
}
