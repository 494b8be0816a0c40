// @kubernetes/client-node runs plugins too, but keeps their stderr until they exit, and cannot end them.

import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { Environment } from '../../../common/environment.ts';
import { parseJsonText } from '../../../common/json.ts';
import { MINUTE, parseTime } from '../../../common/time.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import { withoutSecrets } from '../../../net/secrets.ts';
import { optionalText } from '../object.ts';

/** Long enough for a login in a browser. */
export const SIGN_IN_LIMIT_MS = 2 * MINUTE;
/** A plugin that has spoken and then stays this quiet is waiting for the user. */
const QUIET_MS = 300;
const MAX_OUTPUT_LENGTH = 1 << 20;
/** A verbose plugin's last words are those that matter. */
const MAX_PROMPT_LENGTH = 2000;

const outputSchema = z.object({
  status: z
    .object({
      token: optionalText,
      clientCertificateData: optionalText,
      clientKeyData: optionalText,
      expirationTimestamp: optionalText,
    })
    .refine(({ token, clientKeyData }) => Boolean(token) || Boolean(clientKeyData)),
});

type Credential = z.output<typeof outputSchema>['status'];

/** What a credential plugin said before it began to wait, such as a device code. */
export interface Prompt {
  command: string;
  /** Free of secrets, and not yet escaped. */
  text: string;
  /** Fires when the plugin waits no more. */
  ended: AbortSignal;
  cancel: () => void;
}

export type PromptListener = (prompt: Prompt) => void;

interface Program {
  command: string;
  args: readonly string[];
  env: Environment;
}

/** An exec credential plugin of a kubeconfig. */
export class ExecPlugin {
  private last: Credential | undefined;
  private stop: AbortController | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly onPrompt?: PromptListener,
  ) {}

  /** Runs the program, unless its last credential has yet to expire. */
  async credential(program: Program): Promise<Credential> {
    if (this.last && (parseTime(this.last.expirationTimestamp) ?? 0) > this.clock.now()) return this.last;
    const stop = (this.stop = new AbortController());
    try {
      return (this.last = await this.run(program, stop));
    } finally {
      stop.abort();
    }
  }

  forget(): void {
    this.last = undefined;
  }

  close(): void {
    this.stop?.abort('the connection was closed');
  }

  private run({ command, args, env }: Program, stop: AbortController): Promise<Credential> {
    const { signal: ended } = stop;
    const cancel = (): void => stop.abort('the sign-in was cancelled');
    const child = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
    const output = { stdout: '', stderr: '' };
    let toldLength = 0;
    const quiet = setTimeout(() => {
      const text = readable(output.stderr.slice(toldLength)).slice(-MAX_PROMPT_LENGTH);
      toldLength = output.stderr.length;
      // A row of dots asks nothing.
      if (/[\p{L}\d]/u.test(text)) this.onPrompt?.({ command: basename(command), text, ended, cancel });
    }, QUIET_MS);
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (text: string) => {
        if (ended.aborted) return;
        output[name] += text;
        quiet.refresh();
        if (output[name].length > MAX_OUTPUT_LENGTH) stop.abort('it printed more than 1 MB');
      });
    }
    void this.clock.sleep(SIGN_IN_LIMIT_MS, ended).then(() => stop.abort('it gave no credential in time'));

    return new Promise((resolve, reject) => {
      ended.addEventListener('abort', () => {
        clearTimeout(quiet);
        child.kill();
        reject(new Error(String(ended.reason)));
      });
      child.on('error', reject).on('close', (code, signal) => {
        const credential = parseJsonText(outputSchema, output.stdout)?.status;
        if (code !== 0) reject(new Error(readable(output.stderr) || `it ended with ${signal ?? `code ${code}`}`));
        else if (credential) resolve(credential);
        else reject(new Error('its output is not an ExecCredential'));
      });
    });
  }
}

function readable(stderr: string): string {
  return withoutSecrets(stripVTControlCharacters(stderr)).trim();
}
