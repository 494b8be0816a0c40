import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { addLeakedNic, addMachine } from '../../src/sandbox/index.ts';
import { emptySandbox, IS_QUICK, isolatedEnv } from '../support/session.ts';
import { runInProcess } from './in-process.ts';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));
export const LIVE = 'aks-general-live0';

/** Makes the child take its pipes for a terminal, so that a test can answer its questions on any platform. */
const AS_TERMINAL =
  'data:text/javascript,for(const s of[process.stdin,process.stdout,process.stderr]){s.isTTY=true;s.columns=80}';
const PATIENCE = { timeout: 120_000, interval: 20 };

type Env = Record<string, string | undefined>;

interface RunOptions {
  env?: Env;
  terminal?: boolean;
  /** Typed ahead, one line for each question. */
  answers?: string[];
  /** What to run in place of the built command line, and as whom. */
  launcher?: string[];
  uid?: number;
  /** For what depends on being a process of its own. */
  isolated?: boolean;
}

function withoutStack<Ended extends { stderr: string }>(ended: Ended) {
  expect(ended.stderr, 'a stack trace').not.toMatch(/^\s+at .*:\d+:\d+|probably a bug/m);
  return ended;
}

/** `start` spawns the built command line, and `run` may run it in this process. Both have a home, a state folder and a working directory of their own. */
export function commandLine(sharedEnv: Env = {}) {
  const env = isolatedEnv(sharedEnv);

  function start(words: string[], options: RunOptions = {}) {
    const { env: moreEnv, answers, terminal = answers !== undefined, launcher, uid } = options;
    const [file = '', ...lead] = launcher ?? [process.execPath, ...(terminal ? ['--import', AS_TERMINAL] : []), CLI];
    const child = spawn(file, [...lead, ...words], {
      uid,
      cwd: env.HOME,
      env: { ...env, ...moreEnv },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
    if (answers) child.stdin.end(answers.map((answer) => `${answer}\n`).join(''));
    const ended = once(child, 'close').then(([code]) => withoutStack({ code: code as number | null, ...output }));
    return { child, output, ended };
  }

  async function run(words: string[], options: RunOptions = {}) {
    const { answers, terminal = answers !== undefined, launcher, uid, isolated } = options;
    if (!IS_QUICK || isolated || launcher || uid !== undefined) return start(words, options).ended;
    const input = (answers ?? []).map((answer) => `${answer}\n`).join('');
    return withoutStack(await runInProcess(words, { env: { ...env, ...options.env }, cwd: env.HOME, terminal, input }));
  }

  /** Fails unless stdout is exactly one document. */
  async function json(words: string[], options?: RunOptions) {
    const result = await run([...words, '-o', 'json'], options);
    expect(result.stdout, `exit ${result.code}: ${result.stderr}`).not.toBe('');
    return { ...result, document: JSON.parse(result.stdout) };
  }

  return { env, start, run, json, path: (name: string) => join(env.HOME, name) };
}

/** A cluster with one healthy machine, and `leaks` leaked NICs of 30 addresses each. */
export async function leakyCluster(leaks = 3) {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-live0');
  const leaked = Array.from({ length: leaks }, (_, index) => {
    const claim = `general-${String(index).padStart(5, '0')}`;
    addLeakedNic(sandbox, claim, { addresses: 30, subnet: 'nodes-a' });
    return `aks-${claim}`;
  });
  const writes = () => [...sandbox.azure.traffic.writes(), ...sandbox.cluster.traffic.writes()];
  return { sandbox, azure: sandbox.azure, cluster: sandbox.cluster, leaked, writes, ...commandLine(sandbox.env) };
}

export function until(condition: () => boolean) {
  return vi.waitUntil(condition, PATIENCE);
}

/** The names that ended with one of these outcomes. */
export function namesWith(items: { name: string; outcome: string }[], ...outcomes: string[]) {
  return items.filter(({ outcome }) => outcomes.includes(outcome)).map(({ name }) => name);
}

type World = Awaited<ReturnType<typeof leakyCluster>>;

/** Holds the latest journal against what the cloud really received, and returns it. */
export async function expectTrueJournal({ json, azure }: World) {
  const [journal] = (await json(['history', 'last'])).document.sweeps;
  const sent = new Set(azure.traffic.writes().map(({ path }) => /networkInterfaces\/([^/?]+)/.exec(path)?.[1]));
  for (const { name, id, outcome, lastState } of journal.items) {
    if (sent.has(name)) expect(lastState, `the intent for ${name}`).toMatchObject({ name });
    if (outcome === 'deleted' || outcome === 'already-gone') expect(azure.has(id), `${name} is ${outcome}`).toBe(false);
    if (outcome === 'skipped' || outcome === 'not-reached') expect(azure.has(id), `${name} is ${outcome}`).toBe(true);
  }
  return journal;
}

export async function expectSecondRunFinishes({ run, azure, cluster }: World) {
  azure.traffic.heal();
  cluster.traffic.heal();
  const { code, stdout } = await run(['sweep', '--yes']);
  expect([code, azure.names('nic')], stdout).toEqual([0, [LIVE]]);
}
