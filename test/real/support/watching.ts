import { readFile } from 'node:fs/promises';
import { expect, onTestFinished } from 'vitest';
import type { Diagnosis } from '../../../src/lifecycle/diagnosis.ts';
import { commandLine } from '../../cli/support.ts';
import { startKubernetes, type RealKubernetes } from './kubernetes.ts';
import { REPLAY_USERS } from './replay.ts';
import { waitUntil } from './tools.ts';
import { WatchLines } from './watch-lines.ts';

/** It may do everything, so only the watch itself keeps it from writing. */
const WATCHER = 'watcher';

interface AuditEvent {
  verb: string;
  requestURI: string;
  user: { username: string };
}

/** A cluster for one test. Its audit log is the test's, and is never given to Flotsam. */
export async function watchableCluster(controllers?: string[]): Promise<RealKubernetes> {
  const users = [...REPLAY_USERS, { name: WATCHER, groups: ['system:masters'] }];
  const kubernetes = await startKubernetes({ controllers, audit: true, users });
  onTestFinished(() => kubernetes.close());
  return kubernetes;
}

/** Starts the built `flotsam watch -o json`, and waits for its first scan. */
export async function startWatch(kubernetes: RealKubernetes, cloudEnv: Record<string, string>, kubeconfig?: string) {
  const KUBECONFIG = kubeconfig ?? (await kubernetes.kubeconfigFor(WATCHER));
  const cli = commandLine({ ...cloudEnv, ...kubernetes.env, KUBECONFIG });
  const { child, ended } = cli.start(['watch', '-o', 'json']);
  const lines = new WatchLines(child);
  expect(await lines.find('scan')).toMatchObject({ complete: true });

  return {
    cli,
    lines,
    /** With Ctrl-C. No gap may be open. */
    async stop() {
      child.kill('SIGINT');
      const { code, stderr } = await ended;
      expect(code, stderr).toBe(0);
    },
    /** Each finding's code, object and confidence, from a process of its own with the same state folder. */
    async diagnose(...words: string[]) {
      return findingsOf((await cli.json(['diagnose', ...words])).document);
    },
  };
}

export function findingsOf({ findings, logs }: Diagnosis): string[] {
  expect(logs).toEqual([]);
  return findings.map(({ code, object, confidence }) => `${code} ${object.name} ${confidence}`).sort();
}

/** The verbs that Flotsam has used. Asking what it may do changes nothing, and is left out. */
export async function verbsOfWatcher(kubernetes: RealKubernetes): Promise<string[]> {
  // The server writes its audit log in order, so a marker shows that all before it is there.
  const marker = '/api/v1/nodes/end-of-the-watch';
  const read = (): Promise<string> => readFile(kubernetes.auditLogPath, 'utf8');
  await kubernetes.request('GET', marker);
  await waitUntil('the audit log is written', async () => (await read()).includes(marker));
  const events = (await read())
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line) as AuditEvent)
    .filter(({ user, requestURI }) => user.username === WATCHER && !requestURI.includes('/selfsubject'));
  return [...new Set(events.map(({ verb }) => verb))].sort();
}
