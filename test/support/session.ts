import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import type { ApplyOptions } from '../../src/engine/sweep/apply.ts';
import { planSweep } from '../../src/engine/sweep/plan.ts';
import type { SweepReport } from '../../src/engine/sweep/result.ts';
import { terminalWriter } from '../../src/report/next-steps.ts';
import { startSandbox } from '../../src/sandbox/index.ts';
import { connect, type TestSession } from './test-session.ts';

/**
 * `npm test` runs most commands in the test's process, and leaves TLS to the tests that are about it.
 * With `TEST_MODE=full`, and in `npm run test:real`, every command is spawned and every cluster speaks TLS.
 */
export const IS_QUICK = process.env.TEST_MODE === 'quick';

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'flotsam-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** An environment in which nothing of the user's can be reached: no kubeconfig, state or policy. */
export function isolatedEnv(env: Record<string, string | undefined> = {}) {
  const home = scratchFolder();
  return {
    PATH: process.env.PATH,
    HOME: home,
    XDG_CONFIG_HOME: join(home, 'config'),
    FLOTSAM_STATE_DIR: join(home, 'state'),
    ...env,
  };
}

/** An empty, unthrottled sandbox that is closed when the test ends. */
export async function emptySandbox(options: Parameters<typeof startSandbox>[0] = {}) {
  const sandbox = await startSandbox({ throttle: false, tls: !IS_QUICK, ...options });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

/** Pass one session's `host.env` to another for them to share a journal and a policy. */
export async function openSession(env: Record<string, string | undefined>, options: ConnectOptions = {}) {
  const session = await connect(options, { face: 'cli', env: isolatedEnv(env) });
  onTestFinished(() => session.close());
  return session;
}

export async function scanAndPlan(session: TestSession, { wait = false } = {}) {
  const { report } = await session.scan();
  return planSweep(report, report.resources, { wait });
}

export async function sweep(session: TestSession, options: Partial<ApplyOptions> = {}) {
  return session.apply(await scanAndPlan(session, options), { approval: {}, ...options });
}

/** `{ name: verdict }` for one kind. */
export function verdictsOf(report: ScanReport, kind: string) {
  return Object.fromEntries(
    report.resources.filter((each) => each.kind === kind).map((each) => [each.name, each.verdict]),
  );
}

/** `{ name: outcome }`. */
export function outcomesOf(report: SweepReport) {
  return Object.fromEntries(report.results.map((result) => [result.name, result.outcome]));
}

/** A next step as the terminal prints it. */
export const spelled = terminalWriter({});
