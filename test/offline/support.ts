import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import yaml from 'js-yaml';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import { explainError, UserError } from '../../src/common/errors.ts';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import { openSession, scratchFolder } from '../support/session.ts';

export type Files = Record<string, string | Buffer>;

export const list = (items: unknown[], metadata = {}) => ({ apiVersion: 'v1', items, kind: 'List', metadata });
export const json = (value: unknown) => `${JSON.stringify(value, null, 4)}\n`;
/** In kubectl's layout. */
export const kubeYaml = (value: unknown) =>
  yaml.dump(JSON.parse(JSON.stringify(value)), { sortKeys: true, noArrayIndent: true, noRefs: true });

export function folderOf(files: Files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function scanPaths(from: string[], options: ConnectOptions = {}) {
  return (await (await openSession({}, { ...options, from })).scan()).report;
}

/** Names each file, as a shell's `*` would. */
export function scanFiles(files: Files, options: ConnectOptions = {}) {
  const folder = folderOf(files);
  return scanPaths(
    Object.keys(files).map((name) => join(folder, name)),
    options,
  );
}

export async function refusalOf(work: Promise<unknown>) {
  const error = await work.then(
    () => 'it was accepted',
    (thrown: unknown) => thrown,
  );
  if (!(error instanceof UserError)) throw new Error(`Expected a UserError, but: ${String(error)}`);
  return explainError(error);
}

export const verdicts = (report: ScanReport) =>
  Object.fromEntries(report.resources.map(({ kind, name, verdict }) => [`${kind} ${name}`, verdict]));

export const sourceOf = (report: ScanReport, name: string) => report.sources.find((source) => source.name === name);
