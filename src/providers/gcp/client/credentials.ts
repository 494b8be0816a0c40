import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Compute } from 'google-auth-library';
import * as z from 'zod';
import type { Environment } from '../../../common/environment.ts';
import { codeOf, messageOf, UserError } from '../../../common/errors.ts';
import { parseJsonText } from '../../../common/json.ts';
import { MINUTE, parseTime } from '../../../common/time.ts';
import type { Clock } from '../../../engine/model/ports.ts';
import { requestTimeoutMs } from '../../../net/http.ts';
import { signInWithin } from '../../../net/time-limit.ts';
import { COMPUTE_SCOPE, readCredentialsFile, type SignInClient } from './credentials-file.ts';

/** gcloud renews a token that has less than a few minutes left, so asking this early gets a new one. */
const RENEW_BEFORE_MS = 2 * MINUTE;
const SIGN_IN = 'Run gcloud auth application-default login, or set GOOGLE_APPLICATION_CREDENTIALS.';

const gcloudReply = z.object({
  configuration: z.object({ properties: z.object({ core: z.object({ account: z.string().optional() }).optional() }) }),
  credential: z.object({ access_token: z.string().min(1), token_expiry: z.string().nullish() }),
});

export interface Credential {
  /** Throws a `signed-out` error. */
  signIn(): Promise<{ token: string; identity: string }>;
  /** Drops a token that was refused, so that a sign-in since then is picked up before it would have expired. */
  forget(token: string): void;
  /** What to do when Compute Engine refuses the token. */
  fix: string;
}

/** Chooses as Google's own libraries do, except that the metadata server is asked only on request. */
export function chooseCredential(env: Environment, clock: Clock): Credential {
  const token = env.FLOTSAM_GCP_TOKEN?.trim();
  if (token) {
    const signedIn = { token, identity: 'the token in FLOTSAM_GCP_TOKEN' };
    return {
      signIn: () => Promise.resolve(signedIn),
      forget: () => undefined,
      fix: 'Put a fresh token in FLOTSAM_GCP_TOKEN.',
    };
  }
  if (env.FLOTSAM_GCP_WORKLOAD_IDENTITY === 'true') {
    const identity = "this workload's own identity";
    const load = (): Promise<SignInClient> =>
      Promise.resolve({ client: new Compute({ scopes: COMPUTE_SCOPE }), identity });
    return fromLibrary(load, 'Check that the workload has a Google identity.', env, clock);
  }

  const fromFile = (path: string, fix: string): Credential =>
    fromLibrary(() => readCredentialsFile(path, requestTimeoutMs(env)), fix, env, clock);
  const named = env.GOOGLE_APPLICATION_CREDENTIALS;
  if (named) return fromFile(named, 'Check the file that GOOGLE_APPLICATION_CREDENTIALS names.');
  const wellKnown = wellKnownFile(env);
  return wellKnown && existsSync(wellKnown) ? fromFile(wellKnown, SIGN_IN) : fromGcloud(env, clock);
}

function wellKnownFile({ CLOUDSDK_CONFIG, APPDATA, HOME }: Environment): string | undefined {
  const base = process.platform === 'win32' ? APPDATA : HOME && join(HOME, '.config');
  const folder = CLOUDSDK_CONFIG || (base && join(base, 'gcloud'));
  return folder && join(folder, 'application_default_credentials.json');
}

function fromLibrary(load: () => Promise<SignInClient>, fix: string, env: Environment, clock: Clock): Credential {
  let loading: ReturnType<typeof load> | undefined;
  let issued: string | undefined;
  return {
    fix,
    forget(token) {
      if (token === issued) loading = issued = undefined;
    },
    async signIn() {
      try {
        const { client, identity } = await (loading ??= load());
        // Impersonation takes two requests, and the library gives neither a time limit.
        const { token } = await signInWithin(requestTimeoutMs(env), clock, client.getAccessToken());
        if (!token) throw new Error('no token was issued');
        issued = token;
        return { token, identity };
      } catch (error) {
        // Signing in again rewrites the file.
        loading = undefined;
        throw new UserError('signed-out', `Could not sign in to Google Cloud: ${messageOf(error)}.`, fix);
      }
    },
  };
}

function fromGcloud(env: Environment, clock: Clock): Credential {
  let pending: ReturnType<typeof askGcloud> | undefined;
  let renewAt = 0;
  let issued: string | undefined;
  return {
    fix: 'Run gcloud auth login.',
    forget(token) {
      if (token === issued) pending = issued = undefined;
    },
    async signIn() {
      if (!pending || clock.now() >= renewAt) {
        renewAt = Infinity;
        pending = askGcloud(env);
      }
      const { credential, configuration } = await pending.catch((error: unknown) => {
        pending = undefined;
        throw error;
      });
      if (renewAt === Infinity) {
        renewAt = Math.max(clock.now() + MINUTE, (parseTime(credential.token_expiry) ?? 0) - RENEW_BEFORE_MS);
      }
      issued = credential.access_token;
      const account = configuration.properties.core?.account ?? 'the active account';
      return { token: credential.access_token, identity: `${account} (gcloud)` };
    },
  };
}

async function askGcloud(env: Environment): Promise<z.output<typeof gcloudReply>> {
  const { stdout } = await promisify(execFile)('gcloud', ['config', 'config-helper', '--format=json', '--quiet'], {
    env: { ...env, PATH: env.PATH ?? env.Path ?? '', CLOUDSDK_CORE_CHECK_GCE_METADATA: 'false' },
    // On Windows it is a batch file, which needs a shell, and a shell would look in the workspace first.
    shell: process.platform === 'win32',
    cwd: existsSync(homedir()) ? homedir() : undefined,
    timeout: requestTimeoutMs(env),
    windowsHide: true,
  }).catch((error: unknown) => {
    if (codeOf(error) === 'ENOENT')
      throw new UserError('signed-out', 'No Google Cloud credentials were found.', SIGN_IN);
    const said = /^ERROR: (.*)/m.exec(messageOf(error))?.[1] ?? 'It gave no reason.';
    throw new UserError('signed-out', `gcloud gave no token. ${said}`, 'Run gcloud auth login.');
  });
  const reply = parseJsonText(gcloudReply, stdout);
  if (!reply) throw new UserError('signed-out', "gcloud's reply held no token.", 'Run gcloud auth login.');
  return reply;
}
