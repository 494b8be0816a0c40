import { once } from 'node:events';
import { startServer } from '../../server/server.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';

/** The server ends the process itself when its editor leaves. */
export default async function lsp({ signal }: Context): Promise<ExitCode> {
  startServer();
  if (!signal.aborted) await once(signal, 'abort');
  return EXIT.done;
}
